"""Exact nearest-neighbor search."""

import math

import numpy as np
from numpy.typing import ArrayLike

from coverhart.sims.inputs import Floats, Integers, one_of, points, whole
from coverhart.sims.jit import kernel


def nearest(
    X: ArrayLike,
    Q: ArrayLike | None = None,
    k: int = 1,
    p: float = 2,
    *,
    M: ArrayLike | None = None,
    period: ArrayLike | None = None,
    workers: int | None = None,
    method: str = "auto",
) -> tuple[Floats, Integers]:
    """Return the distances and rows of each query's k nearest points, by (distance, row)."""
    data = points("X", X)
    n, d = data.shape
    queries = data if Q is None else points("Q", Q, d)
    k = whole("k", k, high=n - (Q is None))
    one_of("p", p, (1, 2, math.inf))
    if M is not None:
        root = np.linalg.cholesky(np.asarray(M, float))
        data, queries = data @ root, queries @ root
    wrap = np.full(d, np.inf if period is None else period, float)
    distances, rows = np.empty((1, len(queries), k)), np.empty((1, len(queries), k), np.int64)
    _scan(data[None], queries[None], float(p), wrap, Q is None, distances, rows)
    return distances[0], rows[0]


def nearest_in_sets(
    X: Floats, Q: Floats, k: int, p: float, period: Floats | None = None
) -> Integers:
    """Return the rows (sets, m, k) nearest to Q (sets, m, d) in X (sets, n, d), set by set."""
    wrap = np.full(X.shape[2], np.inf) if period is None else period
    rows = np.empty((*Q.shape[:2], k), np.int64)
    _scan(X, Q, float(p), wrap, False, np.empty(rows.shape), rows)
    return rows


@kernel
def _scan(
    X: Floats, Q: Floats, p: float, wrap: Floats, skip: bool, distances: Floats, rows: Integers
) -> None:
    sets, n, d = X.shape
    k = rows.shape[2]
    columns, sums = np.empty((d, n)), np.empty(n)
    for s in range(sets):
        for i in range(n):
            for j in range(d):
                columns[j, i] = X[s, i, j]
        for q in range(Q.shape[1]):
            for i in range(n):
                sums[i] = 0.0
            for j in range(d):
                x, length = Q[s, q, j], wrap[j]
                for i in range(n):
                    gap = abs(columns[j, i] - x)
                    gap = min(gap, length - gap)
                    sums[i] = (
                        max(sums[i], gap) if p > 2 else sums[i] + (gap * gap if p > 1 else gap)
                    )
            if p == 2:
                for i in range(n):
                    sums[i] = math.sqrt(sums[i])
            held, worst = 0, math.inf
            for i in range(n):
                if sums[i] < worst and not (skip and i == q):
                    place = min(held, k - 1)
                    while place and distances[s, q, place - 1] > sums[i]:
                        distances[s, q, place] = distances[s, q, place - 1]
                        rows[s, q, place] = rows[s, q, place - 1]
                        place -= 1
                    distances[s, q, place], rows[s, q, place] = sums[i], i
                    held += 1
                    if held >= k:
                        worst = distances[s, q, k - 1]
