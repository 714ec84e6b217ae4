"""Brute force: score every pair on the integer lattice, then measure the few that could win.

A point is passed over only if its lattice distance proves it farther than k measured points.
"""

import math

import numpy as np

from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.native import simd
from coverhart.sims.native.jit import inlined, kernel, shared
from coverhart.sims.native.pointers import Pointer, aligned, at, read, variable, write
from coverhart.sims.search.lattice import BIAS, PANEL, Lattice, round_rows, score_panel
from coverhart.sims.search.metric import EUCLIDEAN, Metric, metric_of
from coverhart.sims.search.shortlist import (
    UNBOUNDED,
    Shortlist,
    cutoff,
    emit,
    measure,
    shortlist_in,
    shortlist_size,
)

GROUP = 64  # scores examined at once
HIGHEST = 2**31 - 1


@shared
def screen_plan(n: int, d: int, k: int) -> tuple[int, int, Floats]:
    """Return how many queries and points to score before sifting, and the scratch for that.

    Long rows need many queries for each pass over the points. They are also costly to measure,
    and a long stretch of points leaves fewer to measure; otherwise the scores should fit in L1.
    """
    block = 8 if n * d < 2**18 or k > 4096 else 32 if d < 256 else 128
    stretch = (
        -(-min(n, max(16 * k, 2048 if d * k < 64 else 8192 if d * k < 512 else 16384)) // GROUP)
        * GROUP
    )
    words = (block + 2) * (stretch + 16) + (d // 2 + 2) * block
    return block, stretch, np.empty(words // 2 + stretch + block * (shortlist_size(k) + 2) + 128)


@kernel
def search_screen(
    lattice: Lattice,
    X: Floats,
    Q: Floats,
    first: int,
    last: int,
    norm: int,
    period: Floats,
    leave_out: bool,
    distances: Floats,
    rows: Integers,
    plan: tuple[int, int, Floats],
) -> None:
    """Answer queries `first` to `last`."""
    (n, d), k, (block, stretch, scratch) = X.shape, rows.shape[1], plan
    metric, frame, pairs = metric_of(norm, d, period), at(lattice.frame, 0), (d + 1) >> 1
    panels, shift = aligned(at(lattice.panels, 0), np.int32), int(frame[2 * d + 2])
    wanted, gap = k + leave_out, stretch + 16  # the 16 keeps rows of scores in different cache sets
    size = shortlist_size(wanted)
    scores = aligned(at(scratch, 0), np.int32)
    queries = at(scores, block * gap)
    found = at(queries, (pairs + 1) * block)
    minima = aligned(at(found, 2 * stretch), np.float64)
    bounds, work = at(minima, stretch), (found, minima)
    counts = aligned(at(bounds, block), np.int64)
    lists = at(bounds, 2 * block + 8)

    for head in range(first, last, block):
        members = min(block, last - head)
        for i in range(0, members, 8):
            _round_queries(metric, frame, at(Q, 0), head + i, last, at(queries, i * (pairs + 1)))
        for i in range(members):
            counts[i], bounds[i] = 0, UNBOUNDED
        for start in range(0, n, stretch):
            length = min(stretch, n - start)
            # Short rows are sifted four queries at a time, while their scores are still in L1.
            together = 4 if d < 64 else block
            for lead in range(0, members, together):
                for j in range(0, length, PANEL):
                    panel = at(panels, (start + j) * (pairs + 1))
                    for i in range(lead, min(lead + together, members), 4):
                        out = at(scores, (i - lead) * gap + j)
                        score_panel(
                            metric,
                            shift,
                            panel,
                            at(queries, (i & -8) * (pairs + 1) + i % 8),
                            out,
                            gap,
                        )
                for i in range(lead, min(lead + together, members)):
                    best = shortlist_in(at(lists, i * size), wanted, norm == EUCLIDEAN)
                    line, query = (
                        (at(scores, (i - lead) * gap), start, length),
                        at(Q, (head + i) * d),
                    )
                    counts[i], bounds[i] = _sift(
                        metric, frame, at(X, 0), query, line, work, best, counts[i], bounds[i]
                    )
        for i in range(head, head + members):
            best = shortlist_in(at(lists, (i - head) * size), wanted, norm == EUCLIDEAN)
            own = i if leave_out else -1
            emit(best, counts[i - head], own, at(distances, i * k), at(rows, i * k))


@inlined
def _round_queries(
    metric: Metric, frame: Pointer, Q: Pointer, i: int, m: int, target: Pointer
) -> None:
    """Round eight queries from row i of m, in the form that `score_panel` takes."""
    round_rows(frame, Q, metric.d, i, m, metric.wraps, target, variable(8))
    if metric.norm == EUCLIDEAN and not metric.wraps:
        for j in range(0, (metric.d + 1) // 2 * 8, 8):
            doubled = simd.reinterpret(read(target, j, 8), np.int16) * -2
            write(target, j, simd.reinterpret(doubled, np.int32))


@inlined
def _sift(
    metric: Metric,
    frame: Pointer,
    X: Pointer,
    query: Pointer,
    line: tuple[Pointer, int, int],
    work: tuple[Pointer, Pointer],
    best: Shortlist,
    count: int,
    bound: float,
) -> tuple[int, float]:
    """Measure the points that could win, out of a line of (scores, first row, length).

    The best scores go first. The bound that they give then says whether any others must follow.
    """
    (scores, start, length), (found, minima) = line, work
    for j in range(length, (length + GROUP - 1) & -GROUP, 16):
        write(scores, j, simd.splat(np.int32(HIGHEST), 16))
    done, limit = BIAS - 1, _limit(metric, frame, bound)
    upto = _first_guess(metric, frame, scores, length, best.k, limit, minima, found)
    while done < upto:
        hits = _collect(scores, start, length, done, upto, found)
        count, bound = measure(metric, X, query, found, hits, variable(True), best, count, bound)
        done, upto = upto, _limit(metric, frame, bound)
    return count, bound


@inlined
def _score(metric: Metric, power: float, scale: float, slack: float) -> int:
    """The score at scale * distance + slack, given the distance's power."""
    squared = metric.norm == EUCLIDEAN
    reach = scale * (math.sqrt(power) if squared else power) + slack
    return int(min(reach * reach if squared else reach, 2.0**32 - 1)) + BIAS


@inlined
def _limit(metric: Metric, frame: Pointer, bound: float) -> int:
    """The highest score that a point within `bound` can have."""
    if bound == UNBOUNDED:
        return HIGHEST
    return _score(metric, bound, frame[2 * metric.d], frame[2 * metric.d + 1])


@inlined
def _first_guess(
    metric: Metric,
    frame: Pointer,
    scores: Pointer,
    length: int,
    k: int,
    limit: int,
    minima: Pointer,
    spare: Pointer,
) -> int:
    """The score up to which to measure first: `limit`, unless far more than k points are within.

    The k-th smallest of the minima of disjoint groups is no less than the k-th smallest score.
    """
    # More groups make that bound tighter, which pays when rows are long.
    share = 24 if metric.d < 200 or k == 1 else 6
    step = min((k + share - 1) // share * GROUP, (length + GROUP - 1) & -GROUP)
    within = 0
    for offset in range(0, step, GROUP):
        least = read(scores, offset, GROUP)
        for j in range(offset + step, length, step):
            least = simd.minimum(least, read(scores, j, GROUP))
        within += simd.count_bits(simd.bits(least <= limit))
        if k > 1 and (within or step > GROUP):
            write(minima, offset, simd.convert(least, np.float64))
    if within <= k + 4:
        return limit if within else BIAS - 1
    kth = float(simd.smallest(least)) if k == 1 else cutoff(minima, step, k, spare)
    if step > GROUP:  # sixteen trials are too coarse for so many minima, so try again
        kept = variable(0)
        for j in range(step):
            minima[kept] = minima[j]
            kept += minima[j] <= kth
        kth = min(kth, cutoff(minima, kept, k, spare))
    # Go a little past the slack, so that the limit which follows seldom calls for a second round.
    slack = frame[2 * metric.d + 1]
    return min(limit, _score(metric, kth - BIAS, 1.0, slack + math.sqrt(slack)))


@inlined
def _collect(scores: Pointer, start: int, length: int, low: int, high: int, found: Pointer) -> int:
    """List the rows with low < score <= high, and return how many there are."""
    # The groups with a hit are listed first, since a branch on each group would be unpredictable.
    groups, busy = at(found, (length + GROUP - 1) & -GROUP), 0
    for j in range(0, length, GROUP):
        groups[busy] = j
        busy += simd.bits(read(scores, j, GROUP) <= high) != 0
    hits = 0
    for g in range(busy):
        j = groups[g]
        some = read(scores, j, GROUP)
        inside = simd.bits(some <= high) & simd.bits(some >= low + 1)
        while inside:
            place = j + simd.lowest_bit(inside)
            found[hits] = start + place
            hits += place < length
            inside &= inside - 1
    return hits
