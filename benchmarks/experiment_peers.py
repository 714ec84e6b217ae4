"""The risk experiments from NumPy draws and the search libraries, one share of the sets per thread.

A search takes X (sets, n, d), Q (sets, m, d), k, p and whether the space is a torus, and returns
rows (sets, m, k).
"""

import math

import faiss
import napf
import numpy as np
import pykdtree.kdtree
import scipy.spatial
from sklearn.neighbors import NearestNeighbors

from coverhart import sims

BLOCK = 2**16


def draw(problem, rng, *shape):
    """Points (*shape, d) and their labels."""
    size = (*shape, problem.d)
    if isinstance(problem, sims.TwoGaussians):
        X, y = rng.standard_normal(size), rng.random(shape) < problem.prior
        X[..., 0] += problem.delta * (y - 0.5)
        return X, y
    if isinstance(problem, sims.GaussianMixture):
        components = rng.integers(len(problem.means), size=shape)
        X = rng.standard_normal(size)
        X *= math.sqrt(problem.covariances)
        X += problem.means.take(components, axis=0)
        return X, problem.labels.take(components) > 0
    X = rng.random(size)
    eta = X[..., 0]
    if isinstance(problem, sims.CosineTorus):
        eta = 0.5 + problem.a * np.cos(2 * math.pi * eta)
    return X, rng.random(shape) < eta


def each_set(search):
    def run(X, Q, k, p, torus):
        rows = [search(x, q, k, p, torus) for x, q in zip(X, Q, strict=True)]
        return np.array(rows, np.intp).reshape(*Q.shape[:2], k)

    return run


@each_set
def by_pykdtree(X, Q, k, p, torus):
    return pykdtree.kdtree.KDTree(X).query(Q, k, sqr_dists=True)[1]


@each_set
def by_napf(X, Q, k, p, torus):
    found = napf.KDT(X, metric=p, leaf_size=24).knn_search(Q, k)
    return next(part for part in found if part.dtype.kind != "f")


@each_set
def by_scipy(X, Q, k, p, torus):
    box = 1.0 if torus else None
    tree = scipy.spatial.cKDTree(X, balanced_tree=False, compact_nodes=False, boxsize=box)
    return tree.query(Q, k, p=p)[1]


@each_set
def by_sklearn(X, Q, k, p, torus):
    index = NearestNeighbors(n_neighbors=k, algorithm="brute", p=p).fit(X)
    return index.kneighbors(Q, return_distance=False)


@each_set
def by_faiss(X, Q, k, p, torus):
    metric = {1: faiss.METRIC_L1, 2: faiss.METRIC_L2, math.inf: faiss.METRIC_Linf}[p]
    return faiss.knn(Q.astype(np.float32), X.astype(np.float32), k, metric)[1]


def by_broadcasting(X, Q, k, p, torus):
    total = 0.0
    for j in range(X.shape[2]):
        gap = Q[:, :, None, j] - X[:, None, :, j]
        (np.square if p == 2 and not torus else np.abs)(gap, out=gap)
        if torus:
            gap = np.minimum(gap, 1 - gap, out=gap) ** (2 if p == 2 else 1)
        total = (np.maximum if p == math.inf else np.add)(total, gap, out=gap) if j else gap
    return total.argmin(axis=2)[..., None] if k == 1 else total.argpartition(k - 1)[..., :k]


def searches(n, d, p, torus):
    """The searches that can do this job and have a chance of being the fastest at it."""
    tree = d <= 10
    candidates = {
        "NumPy": (by_broadcasting, n <= 200),
        "pykdtree": (by_pykdtree, n > 20 and tree and p == 2 and not torus),
        "napf": (by_napf, n > 20 and tree and p != math.inf and not torus),
        "SciPy": (by_scipy, n > 20 and (torus or (tree and p != 2))),
        "scikit-learn": (by_sklearn, n > 200 and d >= 16 and not torus),
        "faiss": (by_faiss, n > 20 and d >= 6 and not torus),
    }
    return {name: search for name, (search, suits) in candidates.items() if suits}


def _groups(sets, numbers):
    step = max(1, BLOCK // numbers)
    return [min(step, sets - start) for start in range(0, sets, step)]


def _mean_of_neighbors(y, rows):
    return y.take(rows + np.arange(0, y.size, y.shape[1])[:, None, None]).mean(axis=2)


def knn_errors(rng, sets, problem, n, k, m, p, search):
    errors = []
    for count in _groups(sets, n * m):
        (X, y), (Q, truth) = draw(problem, rng, count, n), draw(problem, rng, count, m)
        share = _mean_of_neighbors(y, search(X, Q, k, p, problem.period is not None))
        if k % 2 == 0:
            share += (rng.random(share.shape) - 0.5) / k
        errors.append(((share > 0.5) != truth).mean(axis=1))
    return np.concatenate(errors)


def squared_errors(rng, sets, n, d, k, m, search):
    errors = []
    for count in _groups(sets, n * m):
        X, Q = rng.random((count, n, d)), rng.random((count, m, d))
        y = np.cos(2 * math.pi * X[..., 0]) + 0.5 * rng.standard_normal((count, n))
        fit = _mean_of_neighbors(y, search(X, Q, k, math.inf, True))
        errors.append(np.square(fit - np.cos(2 * math.pi * Q[..., 0])).mean(axis=1))
    return np.concatenate(errors)


def normal_equations(X, y):
    center, level = X.mean(axis=-2, keepdims=True), y.mean(axis=-1)[..., None, None]
    design = X - center
    w = np.linalg.solve(design.mT @ design, design.mT @ y[..., None])
    return w, level - center @ w


def least_squares_errors(rng, sets, problem, n, m):
    errors = []
    for count in _groups(sets, (n + m) * problem.d):
        (X, y), (Q, truth) = draw(problem, rng, count, n), draw(problem, rng, count, m)
        w, b = normal_equations(X, 2.0 * y - 1)
        errors.append(((Q @ w + b > 0)[..., 0] != truth).mean(axis=1))
    return np.concatenate(errors)
