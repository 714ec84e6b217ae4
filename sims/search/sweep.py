"""Brute force for a few queries: read the points once, and measure every one."""

import numpy as np

from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.native.jit import kernel, shared
from coverhart.sims.native.pointers import aligned, at, iota, write
from coverhart.sims.search.metric import EUCLIDEAN, metric_of
from coverhart.sims.search.shortlist import UNBOUNDED, emit, measure, shortlist_in, shortlist_size
from coverhart.sims.search.space import is_tame

STRETCH = 2048  # coordinates that are checked, and then measured while still in L1


@shared
def sweep_scratch(m: int, k: int) -> Floats:
    return np.empty(STRETCH // 2 + 32 + m * (shortlist_size(k) + 2))


@kernel
def sweep_points(
    X: Floats,
    Q: Floats,
    norm: int,
    period: Floats,
    leave_out: bool,
    cautious: bool,
    distances: Floats,
    rows: Integers,
    scratch: Floats,
) -> bool:
    """Answer every query. If `cautious`, give up and return False when X is not tame."""
    (n, d), (m, k) = X.shape, rows.shape
    metric, size = metric_of(norm, d, period), shortlist_size(k + leave_out)
    found, bounds = aligned(at(scratch, 0), np.int32), at(scratch, STRETCH // 2 + 16)
    counts, lists = aligned(at(bounds, m), np.int64), at(bounds, 2 * m + 8)
    for i in range(m):
        counts[i], bounds[i] = 0, UNBOUNDED
    step = max(8, STRETCH // d & -8)
    for start in range(0, n, step):
        length = min(step, n - start)
        if cautious and not is_tame(at(X, start * d), length * d):
            return False
        for j in range(0, length, 8):
            write(found, j, iota(8) + (start + j))
        for i in range(m):
            best = shortlist_in(at(lists, i * size), k + leave_out, norm == EUCLIDEAN)
            last = start + length == n
            counts[i], bounds[i] = measure(
                metric, at(X, 0), at(Q, i * d), found, length, last, best, counts[i], bounds[i]
            )
            if last:
                emit(best, counts[i], i if leave_out else -1, at(distances, i * k), at(rows, i * k))
    return True
