"""Slow, obvious twins of the simulators. Nothing here imports coverhart."""

import math
from collections import Counter

import numpy as np


def lanes(state):
    """One NumPy SFC64 for each column of a (4, lanes) state."""
    generators = []
    for column in state.T:
        generator = np.random.SFC64()
        generator.state = {**generator.state, "state": {"state": column.copy()}}
        generators.append(generator)
    return generators


def words(state, steps):
    """Raw output, shape (steps, lanes)."""
    return np.column_stack([lane.random_raw(steps) for lane in lanes(state)])


def box_muller(state, steps):
    """Normals in extended precision, shape (steps, 2, lanes)."""
    raw = words(state, 2 * steps)
    u, turn = (raw[::2] | 1).astype(float) / 2**64, (raw[1::2] >> 11) / 2**53
    radius = np.sqrt(-2 * np.log(u.astype(np.longdouble))) * np.where(raw[1::2] & 1, -1, 1)
    angle = (turn.astype(np.longdouble) - 0.5) * np.arccos(np.longdouble(0))
    pair = np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1)
    return np.where(raw[1::2, None] & 2, pair, pair[:, ::-1])


def sliced_coordinates(state):
    """The 53-bit integers of a block of points, when each step gives one digit of every point."""
    digits = np.unpackbits(words(state, 53).view(np.uint8), axis=1, bitorder="little")
    return 2 ** np.arange(52, -1, -1) @ digits.astype(np.int64)


def cube_occupied(rng, r, d, n, samples):
    return int((rng.random((samples, n, d)) < r).all(axis=2).any(axis=1).sum())


def nested_steps(rng, r, d, runs):
    count = 0
    for _ in range(runs):
        log_edge = 0.0
        while (log_edge := log_edge + math.log(rng.random(d).max())) > math.log(r):
            count += 1
    return count


def norms(rng, size, d, p, region):
    """Norms of uniform points. A ball is cut from its cube, so keep d small."""
    if region == "cube":
        return np.linalg.norm(rng.random((size, d)) - 0.5, p, axis=1)
    kept = np.empty(0)
    while len(kept) < size:
        fresh = np.linalg.norm(rng.uniform(-1, 1, (size + 1000, d)), p, axis=1)
        kept = np.append(kept, fresh[fresh <= 1])
    return kept[:size]


def sorted_norms(rng, samples, n, d, p, region):
    return np.sort(norms(rng, samples * n, d, p, region).reshape(samples, n))


def neighbors(X, Q, k, p, scales=1.0, torus=False):
    """Rows (sets, m, k) of X (sets, n, d), nearest first."""
    gaps = np.abs(Q[:, :, None] - X[:, None])
    gaps = np.minimum(gaps, 1 - gaps) if torus else gaps
    return np.argsort(np.linalg.norm(gaps * scales, p, axis=3))[..., :k]


def commonest(labels):
    """All the labels that tie for the most votes, in rising order."""
    counts = Counter(labels)
    return sorted(label for label in counts if counts[label] == max(counts.values()))


def knn_errors(rng, X, y, Q, truth, k, p, scales=1.0, torus=False):
    votes = np.take_along_axis(y[:, None], neighbors(X, Q, k, p, scales, torus), axis=2)
    counts = (votes[..., None] == np.arange(y.max() + 1)).sum(axis=2)
    return ((counts + rng.random(counts.shape)).argmax(axis=2) != truth).mean(axis=1)


def knn_squared_errors(rng, n, d, k, amplitude, sigma, sets, m, noisy):
    X, Q = rng.random((sets, n, d)), rng.random((sets, m, d))
    y = amplitude * np.cos(2 * np.pi * X[..., 0]) + rng.normal(0, sigma, (sets, n))
    target = amplitude * np.cos(2 * np.pi * Q[..., 0]) + noisy * rng.normal(0, sigma, (sets, m))
    fit = np.take_along_axis(y[:, None], neighbors(X, Q, k, math.inf, torus=True), axis=2)
    return ((fit.mean(axis=2) - target) ** 2).mean(axis=1)


def least_squares(X, y):
    w = np.linalg.pinv(X - X.mean(axis=0), rtol=1e-10) @ (y - y.mean())
    return w, y.mean() - X.mean(axis=0) @ w


def least_squares_errors(X, y, Q, truth):
    fits = [least_squares(x, 2.0 * labels - 1) for x, labels in zip(X, y, strict=True)]
    return (np.array([q @ w + b > 0 for q, (w, b) in zip(Q, fits, strict=True)]) != truth).mean(1)
