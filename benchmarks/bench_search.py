"""Exact search and the k-NN estimators, build and query together, beside the fastest libraries.

A peer is left out of a case only where it cannot do the job or is far from the fastest: trees on
points that fill many dimensions, and brute force on many points in few. faiss works in float32,
so it is held only to a loose agreement; it gets float32 input for free.
"""

import importlib
import math
import os
from functools import partial
from unittest import mock

import napf
import numpy as np
from harness import Case
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from sklearn import config_context
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
from threadpoolctl import threadpool_info

from coverhart import sims

# faiss bundles an older OpenBLAS, which takes recent processors for ancient ones and runs 4 times
# slower. It is told to use the kernel that NumPy's chose.
KERNELS = [pool["architecture"] for pool in threadpool_info() if pool["internal_api"] == "openblas"]
with mock.patch.dict(os.environ, {"OPENBLAS_CORETYPE": KERNELS[0]} if KERNELS else {}):
    faiss = importlib.import_module("faiss")

INF = math.inf
TREES, BRUTES = ("pykdtree", "napf", "scipy"), ("faiss", "sklearn")
BOTH = TREES + BRUTES

# data, n, queries, d, norm, the values of k, peers
SEARCHES = [
    ("uniform", 50, 50, 2, 2, (1, 15), BOTH),
    ("gaussian", 200, 1, 5, 2, (1, 15), BOTH),
    ("gaussian", 500, 200, 20, 2, (1, 15), BOTH),
    ("uniform", 1000, 1000, 2, 2, (1, 15, 100), BOTH),
    ("uniform", 100_000, 50_000, 1, 2, (1, 15), TREES),
    ("gaussian", 10_000, 10_000, 3, 2, (1, 15, 100), TREES),
    ("uniform", 100_000, 100_000, 3, 2, (1, 15), TREES),
    ("uniform", 1_000_000, 100_000, 3, 2, (1, 15), TREES),
    ("uniform", 100_000, 100, 3, 2, (1, 15), BOTH),
    ("gaussian", 100_000, 1, 3, 2, (1, 15), BOTH),
    ("gaussian", 100_000, 1, 100, 2, (1, 15), BRUTES),
    ("clustered", 100_000, 20_000, 4, 2, (1, 15), TREES),
    ("tied", 50_000, 5000, 3, 2, (1, 15), TREES),
    ("tied", 20_000, 2000, 8, 2, (1, 15), BOTH),
    ("uniform", 50_000, 5000, 8, 2, (1, 15), (*TREES, "faiss")),
    ("gaussian", 20_000, 2000, 16, 2, (1, 15, 100), BRUTES),
    ("clustered", 20_000, 2000, 32, 2, (1, 15), BOTH),
    ("low-rank", 50_000, 5000, 50, 2, (1, 15), ("pykdtree", "scipy", "faiss")),
    ("gaussian", 20_000, 1000, 128, 2, (1, 15, 100), BRUTES),
    ("gaussian", 10_000, 1000, 1000, 2, (1, 15), BRUTES),
    ("uniform", 50_000, 20_000, 3, 1, (1, 15), TREES),
    ("gaussian", 5000, 1000, 50, 1, (1, 15), BRUTES),
    ("uniform", 50_000, 20_000, 3, INF, (1, 15), TREES),
    ("uniform", 5000, 1000, 50, INF, (1, 15), BRUTES),
    ("gaussian", 50_000, 20_000, 3, "M", (1, 15), TREES),
    ("gaussian", 10_000, 2000, 50, "M", (1, 15), BRUTES),
    ("uniform", 10_000, 1000, 10, "torus", (1, 15), TREES),
]


def draw(kind, rng, n, m, d):
    size = (n + m, d)
    if kind == "uniform":
        points = rng.random(size)
    elif kind == "gaussian":
        points = rng.standard_normal(size)
    elif kind == "clustered":
        points = rng.normal(rng.random((30, d))[rng.integers(30, size=n + m)], 0.02)
    elif kind == "low-rank":
        points = rng.standard_normal((n + m, 4)) @ rng.standard_normal((4, d))
    else:
        points = rng.integers(5, size=size).astype(float)
    return points[:n], points[n:]


def by_pykdtree(X, Q, k, p, threads):
    return KDTree(X, leafsize=16 if X.shape[1] < 4 else 32).query(Q, k)


def by_napf(X, Q, k, p, threads):
    tree = napf.KDT(X, metric=p, leaf_size=16 if X.shape[1] < 4 else 32, nthread=threads)
    powers, rows = tree.knn_search(Q, k, threads)
    return powers ** (1 / p), rows


def by_scipy(X, Q, k, p, threads, period=None):
    tree = cKDTree(X, 32, balanced_tree=False, compact_nodes=False, boxsize=period)
    return tree.query(Q, k, p=p, workers=threads)


def by_faiss(X, Q, k, p, threads):
    metric = {1: faiss.METRIC_L1, 2: faiss.METRIC_L2, INF: faiss.METRIC_Linf}[p]
    powers, rows = faiss.knn(Q, X, k, metric)
    return np.sqrt(powers) if p == 2 else powers, rows


def by_sklearn(X, Q, k, p, threads):
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return NearestNeighbors(n_neighbors=k, algorithm="brute", p=p).fit(X).kneighbors(Q)


SEARCHERS = {
    "pykdtree": by_pykdtree,
    "napf": by_napf,
    "scipy": by_scipy,
    "faiss": by_faiss,
    "sklearn": by_sklearn,
}


def whitening(search, M, X, Q, *arguments):
    root = np.linalg.cholesky(M).astype(X.dtype)
    return search(X @ root, Q @ root, *arguments)


def same_distances(ours, theirs):
    """Peers break ties in their own ways, so rows are not compared."""
    distances = theirs[0].reshape(ours[0].shape)
    np.testing.assert_allclose(ours[0], distances, atol=1e-2 if distances.itemsize == 4 else 1e-7)


def search_case(kind, X, Q, k, norm, names, threads, M):
    (n, d), p = X.shape, {"M": 2, "torus": INF}.get(norm, norm)
    able = {"pykdtree": p == 2, "napf": p != INF and d <= 20}
    peers = {}
    for name in (name for name in names if able.get(name, True)):
        search = partial(whitening, SEARCHERS[name], M) if norm == "M" else SEARCHERS[name]
        arrays = (X.astype(np.float32), Q.astype(np.float32)) if name == "faiss" else (X, Q)
        peers[name] = partial(search, *arrays, k, p, threads, *[1.0] * (norm == "torus"))
    options = {"M": {"M": M}, "torus": {"period": 1.0}}.get(norm, {})
    metric = {"M": "Mahalanobis", "torus": "linf torus"}.get(norm, f"l{norm}")
    return Case(
        "search, k=100" if k == 100 else "search, k=1 and 15",
        f"{kind} n={n} m={len(Q)} d={d} k={k} {metric}",
        partial(sims.nearest, X, Q, k, p, workers=threads, **options),
        peers,
        same_distances,
    )


def predict_by_search(search, X, y, Q, k, threads):
    values = y[search(X, Q, k, 2, threads)[1].reshape(len(Q), k)]
    return values.mean(axis=1) > 0.5 if y.dtype == bool else values.mean(axis=1)


def predict_by_sklearn(X, y, Q, k, threads):
    model = KNeighborsClassifier if y.dtype == bool else KNeighborsRegressor
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return model(k, n_jobs=threads if X.shape[1] < 16 else None).fit(X, y).predict(Q)


def nearly_all_equal(ours, theirs):
    """In float32, faiss gets the odd neighbor wrong."""
    assert np.isclose(ours, theirs, rtol=0, atol=1e-9).mean() > 0.995


def estimator_cases(threads, rng):
    for n, m, d in (200, 200, 2), (50_000, 20_000, 3), (10_000, 2000, 30):
        X, Q = draw("gaussian", rng, n, m, d)
        response = rng.normal(X[:, 0])
        name = "pykdtree" if d < 16 else "faiss"
        data, queries = (X, Q) if d < 16 else (X.astype(np.float32), Q.astype(np.float32))
        for estimator, y in (sims.knn_classify, response > 0), (sims.knn_regress, response):
            for k in 1, 15:
                by_hand = partial(predict_by_search, SEARCHERS[name], data, y, queries, k, threads)
                peers = {
                    "sklearn": partial(predict_by_sklearn, X, y, Q, k, threads),
                    f"{name} and NumPy": by_hand,
                }
                ours = partial(estimator, X, y, Q, k, workers=threads)
                label = f"gaussian n={n} m={m} d={d} k={k}"
                yield Case(estimator.__name__, label, ours, peers, nearly_all_equal)


def cases(threads, rng):
    faiss.omp_set_num_threads(threads)
    drawn = []
    for low, high in (1, 4), (4, 10), (10, 40), (40, 300):
        n, m = (int(10 ** rng.uniform(2.3, top)) for top in (4.5, 3.5))
        d = int(rng.integers(low, high))
        drawn.append(("gaussian", n, m, d, 2, (1, 15), BOTH if d < 10 else BRUTES))
    for kind, n, m, d, norm, ks, names in SEARCHES + drawn:
        X, Q = draw(kind, rng, n, m, d)
        M = np.cov(rng.standard_normal((d, 4 * d))) if norm == "M" else None
        for k in ks:
            yield search_case(kind, X, Q, k, norm, names, threads, M)
    yield from estimator_cases(threads, rng)
