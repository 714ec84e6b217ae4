"""Brute force for few queries or few points: measure every pair, with nothing to build."""

import numpy as np

from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.native.jit import kernel, shared
from coverhart.sims.native.pointers import aligned, at, iota, write
from coverhart.sims.search.metric import EUCLIDEAN, metric_of
from coverhart.sims.search.shortlist import UNBOUNDED, emit, measure, shortlist_in, shortlist_size
from coverhart.sims.search.space import is_tame

STRETCH = 2048  # coordinates that are checked, and then measured while still in L1
BLOCK = 16  # queries that share a pass; with very few points, a sweep suits any number of queries


@shared
def sweep_scratch(m: int, k: int) -> Floats:
    return np.empty(STRETCH // 2 + 32 + min(m, BLOCK) * (shortlist_size(k) + 2))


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
    metric, size, block = metric_of(norm, d, period), shortlist_size(k + leave_out), min(m, BLOCK)
    found, bounds = aligned(at(scratch, 0), np.int32), at(scratch, STRETCH // 2 + 16)
    counts, lists = aligned(at(bounds, block), np.int64), at(bounds, 2 * block + 8)
    step = max(8, STRETCH // d & -8)
    for head in range(0, m, BLOCK):
        members = min(BLOCK, m - head)
        for i in range(members):
            counts[i], bounds[i] = 0, UNBOUNDED
        for start in range(0, n, step):
            length, last = min(step, n - start), start + step >= n
            if cautious and head == 0 and not is_tame(at(X, start * d), length * d):
                return False
            for j in range(0, length, 8):
                write(found, j, iota(8) + (start + j))
            for i in range(members):
                best = shortlist_in(at(lists, i * size), k + leave_out, norm == EUCLIDEAN)
                q = head + i
                counts[i], bounds[i] = measure(
                    metric, at(X, 0), at(Q, q * d), found, length, last, best, counts[i], bounds[i]
                )
                if last:
                    own = q if leave_out else -1
                    emit(best, counts[i], own, at(distances, q * k), at(rows, q * k))
    return True
