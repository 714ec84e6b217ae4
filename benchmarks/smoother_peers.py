"""The fastest NumPy, SciPy and scikit-learn versions found of the smoothers and kernel methods.

They expand the squared distance into a matrix product and check nothing, which is quick, and safe
on the benchmarks' well-scaled data.
"""

import functools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import coo_array
from scipy.spatial import cKDTree
from sklearn.kernel_ridge import KernelRidge
from threadpoolctl import ThreadpoolController

BLAS = ThreadpoolController()
CACHED = 2**16  # weights in one block
GAUSSIAN_REACH = 9.0  # bandwidths beyond which a weight is below rounding


def over_blocks(work, size, step, threads):
    """Call work(slice) on each block, on threads unless the job is too short to gain."""
    blocks = [slice(start, start + step) for start in range(0, size, step)]
    if threads == 1 or len(blocks) < 2 * threads:
        return [work(block) for block in blocks]
    with BLAS.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(lambda i: [work(b) for b in blocks[i::threads]], range(threads)))


def lifted(X, Q, h, kernel):
    """Return A and B such that A @ B is −r²/2h² for the Gaussian, and otherwise 1 − r²/h²."""
    rate, top = (0.5 / h**2, 0.0) if kernel == "gaussian" else (1 / h**2, 1.0)
    A, B = np.empty((len(Q), Q.shape[1] + 2)), np.empty((X.shape[1] + 2, len(X)))
    A[:, :-2], A[:, -2], A[:, -1] = 2 * rate * Q, -rate, top - rate * np.einsum("ij,ij->i", Q, Q)
    B[:-2], B[-2], B[-1] = X.T, np.einsum("ij,ij->i", X, X), 1.0
    return A, B


def weigh(w, kernel):
    if kernel == "gaussian":
        return np.exp(w, out=w)
    return np.maximum(w, 0, out=w) if kernel == "epanechnikov" else np.greater_equal(w, 0, out=w)


def monomials(X, y, linear):
    """The columns whose weighted sums make up the normal equations."""
    if not linear:
        return np.array([np.ones(len(X)), y]).T
    z = [np.ones(len(X)), *X.T]
    return np.array([a * b for i, a in enumerate(z) for b in z[i:]] + [a * y for a in z]).T


def from_sums(sums, Q, linear):
    if not linear:
        return sums[:, 1] / sums[:, 0]
    if Q.shape[1] == 1:
        s0, s1, s2, t0, t1 = sums.T
        return (t0 + (s0 * t1 - s1 * t0) / (s0 * s2 - s1 * s1) * (s0 * Q[:, 0] - s1)) / s0
    terms = Q.shape[1] + 1
    index, upper = np.empty((terms, terms), int), np.triu_indices(terms)
    index[upper] = index.T[upper] = np.arange(len(upper[0]))
    beta = np.linalg.solve(sums[:, index], sums[:, -terms:, None])[..., 0]
    return beta[:, 0] + np.einsum("ij,ij->i", beta[:, 1:], Q)


def blocked(X, y, Q, h, kernel, linear, threads, windowed=False):
    """Dense blocks of weights. If `windowed`, only within reach along the first feature."""
    n, m = len(X), len(Q)
    step = min(m, max(64, CACHED // n, 2 * X.shape[1]))
    if windowed:
        order, query_order = np.argsort(X[:, 0]), np.argsort(Q[:, 0])
        X, y, Q = X[order], y[order], Q[query_order]
        reach = h * (GAUSSIAN_REACH if kernel == "gaussian" else 1)
        lows, highs = np.searchsorted(X[:, 0], [Q[:, 0] - reach, Q[:, 0] + reach])
        step = int(np.clip(np.sqrt(CACHED / 4 * m / n), 1, 256))
    (A, B), F = lifted(X, Q, h, kernel), monomials(X, y, linear)
    sums, width = np.zeros((m, F.shape[1])), max(CACHED // step, 512)

    def work(rows):
        low, high = (lows[rows][0], highs[rows][-1]) if windowed else (0, n)
        for start in range(low, high, width):
            part = slice(start, min(start + width, high))
            sums[rows] += weigh(A[rows] @ B[:, part], kernel) @ F[part]

    over_blocks(work, m, step, threads)
    fit = from_sums(sums, Q, linear)
    if windowed:
        fit[query_order] = fit.copy()
    return fit


def with_tree(X, y, Q, h, kernel, linear, threads):
    build = functools.partial(cKDTree, leafsize=32, balanced_tree=False, compact_nodes=False)
    tree, F = build(X), np.ascontiguousarray(monomials(X, y, linear))
    sums = np.empty((len(Q), F.shape[1]))

    def work(rows):
        pairs = build(Q[rows]).sparse_distance_matrix(tree, h, output_type="ndarray")
        w = 1 - (pairs["v"] / h) ** 2 if kernel == "epanechnikov" else np.ones(len(pairs))
        sums[rows] = coo_array((w, (pairs["i"], pairs["j"])), (len(Q[rows]), len(X))) @ F

    over_blocks(work, len(Q), -(-len(Q) // (2 * threads - (threads == 1))), threads)
    return from_sums(sums, Q, linear)


def many_outputs(X, Y, Q, h, kernel, linear):
    """One feature: the equivalent weights, then one matrix product."""
    w = weigh(np.matmul(*lifted(X, Q, h, kernel)), kernel)
    w /= w.sum(axis=1, keepdims=True)
    if linear:
        mean = w @ X
        t = X.T - mean
        w *= 1 + t * ((Q - mean) / np.einsum("ij,ij,ij->i", w, t, t)[:, None])
    return w @ Y


def local(X, y, Q, h, kernel, linear, threads):
    """The peers that have a chance on this job."""
    if y.ndim == 2:
        return {"NumPy": functools.partial(many_outputs, X, y, Q, h, kernel, linear)}
    job, peers = (X, y, Q, h, kernel, linear, threads), {}
    reach = h * (GAUSSIAN_REACH if kernel == "gaussian" else 1)
    if reach > 0.1 or len(X) * len(Q) < 10**7:
        peers["blocked NumPy"] = functools.partial(blocked, *job)
    if reach < 1:
        peers["windowed NumPy"] = functools.partial(blocked, *job, windowed=True)
    if reach <= 0.1 and kernel != "gaussian":
        peers["cKDTree"] = functools.partial(with_tree, *job)
    return peers


def sklearn_ridge(X, y, Q, h, lam):
    return KernelRidge(alpha=lam, kernel="rbf", gamma=0.5 / h**2).fit(X, y).predict(Q)


def scipy_ridge(X, y, Q, h, lam):
    """The fit, or without Q the coefficients."""

    def rbf(A):
        return weigh(np.matmul(*lifted(X, A, h, "gaussian")), "gaussian")

    K = rbf(X)
    K.flat[:: len(X) + 1] += lam
    factor = cho_factor(K.T, lower=True, overwrite_a=True, check_finite=False)
    solve = functools.partial(cho_solve, factor, check_finite=False)
    if Q is None:
        return solve(y)
    return solve(rbf(Q).T).T @ y if y.ndim == 2 and y.shape[1] > len(Q) else rbf(Q) @ solve(y)


def fourier_features(X, h, features, variant, maps, threads):
    out, (rows, d) = np.empty((maps, len(X), features)), X.shape
    frequencies = features // 2 if variant == "paired" else features

    def draw(seed, count):
        rng = np.random.Generator(np.random.SFC64(seed))
        W = rng.standard_normal((d, count * frequencies))
        return W, 2 * np.pi * rng.random(W.shape[1]) if variant == "phase" else None

    def fill(part, points, W, b):
        angles = points / h @ W
        if b is not None:
            angles += b
        angles = angles.reshape(len(points), len(part), frequencies).transpose(1, 0, 2)
        np.cos(angles, out=part[..., :frequencies])
        if b is None:
            np.sin(angles, out=part[..., frequencies:])
        part *= np.sqrt(2 / features)

    if maps == 1:
        drawn = draw(0, 1)
        over_blocks(lambda s: fill(out[:, s], X[s], *drawn), rows, CACHED // features, threads)
    else:
        step = CACHED // (rows * features)
        over_blocks(lambda s: fill(out[s], X, *draw(s.start, len(out[s]))), maps, step, threads)
    return out
