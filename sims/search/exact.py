"""Exact nearest-neighbor search."""

import math

import numpy as np
from numpy.typing import ArrayLike

from coverhart.sims.inputs import Floats, Integers, one_of, require_memory, whole
from coverhart.sims.search.duplicates import group, has_many_copies
from coverhart.sims.search.engine import METHODS, Index
from coverhart.sims.search.metric import NO_PERIOD, norm_code
from coverhart.sims.search.serial import search_sets, search_small
from coverhart.sims.search.space import Space, is_ready, prepare
from coverhart.sims.threads import worker_count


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
    """Return the distances to each query's k nearest points, and those points' rows.

    The answer is exact: it equals that of computing every distance from float64 differences, axis
    by axis, and sorting by (distance, row). `method` and `workers` change only the speed.

    Parameters
    ----------
    X : (n, d) points; a 1-D array is one feature.
    Q : (m, d) queries. Without it each row of X is a query, and is left out of its own answer.
    k : from 1 to n, or to n - 1 without Q.
    p : 1, 2 or `math.inf`.
    M : (d, d) positive semidefinite matrix, for the distance sqrt((u-v)' M (u-v)). For the
        Mahalanobis distance it is the *inverse* covariance. Points are mapped by a square root of
        M and then searched, so rounding in that map can split a tie between different points.
    period : a length, or one for each axis, at which coordinates wrap around as on a torus.
    workers : the number of threads; by default, all cores.
    method : "tree" (a kd-tree), "brute", or "auto" for whichever should be faster.

    Returns
    -------
    distances, rows : float64 and int64, each (m, k).

    Coordinates must be finite and below 1e300 / d. With p=2, neighbors that differ by less than
    about 1e-300 of the largest coordinate are refused, since their squares cannot be represented.

    >>> nearest([0, 3, 7], [6], k=2)
    (array([[1., 3.]]), array([[2, 1]]))
    """
    if (
        M is None
        and period is None
        and method == "auto"
        and (found := _at_once(X, Q, k, p, workers))
    ):
        return found
    space = prepare(X, Q, p, M, period, workers)
    k = neighbor_count(k, space, Q is None, method, workers)
    m = len(space.Q)
    require_memory(f"finding {k:,} neighbors of {m:,} queries", 16 * m * k + 1.5 * space.X.nbytes)
    if m >= 32 and has_many_copies(space.X):
        distances, rows = _nearest_among_copies(space, k, Q is None, method, workers)
    else:
        distances, rows = Index(space, method, workers).query(space.Q, k, Q is None)
    if space.unit != 1:
        distances *= space.unit
    return distances, rows


def _at_once(
    X: ArrayLike, Q: ArrayLike | None, k: int, p: float, workers: int | None
) -> tuple[Floats, Integers] | None:
    """Answer a small call whose arguments are plainly valid: full checks would take longer."""
    queries = X if Q is None else Q
    if not (is_ready(X) and is_ready(queries) and type(k) is int and type(p) in (int, float)):
        return None
    n, d = X.shape
    valid = 0 < k <= n - (Q is None) and queries.shape[1] == d and p in (1, 2, math.inf)
    if valid and (workers is None or (type(workers) is int and 0 < workers <= 4096)):
        return search_small(X, queries, k, norm_code(p, d), Q is None)
    return None


def neighbor_count(k: int, space: Space, leave_out: bool, method: str, workers: int | None) -> int:
    """Check the arguments that say how to search, and return k."""
    one_of("method", method, METHODS)
    if workers is not None:
        worker_count(workers)
    if leave_out and len(space.X) == 1:
        raise ValueError("X must have at least 2 rows when each is left out in turn (no Q)")
    return whole("k", k, high=len(space.X) - leave_out)


def _nearest_among_copies(
    space: Space, k: int, leave_out: bool, method: str, workers: int | None
) -> tuple[Floats, Integers]:
    """Ties go to the lower row, so only the first copies of a point can be anyone's neighbors."""
    groups, firsts, ranks = group(space.X)
    kept = np.flatnonzero(ranks < k + leave_out)
    index = Index(space._replace(X=space.X[kept]), method, workers)
    if not leave_out:
        if has_many_copies(space.Q):
            groups, firsts, _ = group(space.Q)
            distances, rows = index.query(space.Q[firsts], k)
            return distances.take(groups, 0), kept[rows].take(groups, 0)
        distances, rows = index.query(space.Q, k)
        return distances, kept[rows]
    # A copy that was dropped has the same neighbors as the last copy that was kept.
    distances, rows = index.query(index.space.X, k, leave_out=True)
    last = np.zeros(len(firsts), np.int64)
    np.maximum.at(last, groups[kept], np.arange(len(kept)))
    source = last[groups]
    source[kept] = np.arange(len(kept))
    return distances.take(source, 0), kept[rows].take(source, 0)


def nearest_in_sets(
    X: Floats, Q: Floats, k: int, p: float, period: Floats | None = None
) -> Integers:
    """Return the rows (sets, m, k) nearest to Q (sets, m, d) in X (sets, n, d), set by set.

    This is `nearest` for the simulators: serial, free of the GIL, and with nothing checked. The
    arrays are C-contiguous float64, and with a `period` (d,) each coordinate is in [0, period).
    """
    (sets, m, d), lengths = Q.shape, NO_PERIOD if period is None else period
    distances, rows = np.empty((sets * m, k)), np.empty((sets * m, k), np.int64)
    points, queries = X.reshape(-1, d), Q.reshape(-1, d)
    search_sets(sets, points, queries, norm_code(p, d), lengths, False, False, distances, rows)
    return rows.reshape(sets, m, k)
