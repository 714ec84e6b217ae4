"""Keep the k best of a stream of (power, row) candidates, without a heap.

Candidates within the current bound are appended unsorted. Now and then the bound is lowered and
the list is filtered; it is sorted once, at the end. All three steps are branch-free vector loops.
"""

import math
from typing import NamedTuple

import numpy as np

from coverhart.sims.native import simd
from coverhart.sims.native.jit import inlined, shared
from coverhart.sims.native.pointers import (
    Pointer,
    aligned,
    at,
    compress,
    gather,
    iota,
    read,
    spaced,
    variable,
    write,
)
from coverhart.sims.native.simd import Vector
from coverhart.sims.search.metric import Metric, row_powers

# Above every power, and below the infinity that marks an unused lane.
UNBOUNDED = 1e308
# Squares this close may have one square root, and are then ordered by row.
ROUNDING = 1 + 2.0**-50
# The longest list that is sorted by counting ranks, which takes quadratic time.
RUN = 128


class Shortlist(NamedTuple):
    """Buffers for the `k` best. Callers keep the count and the bound, so in registers."""

    k: int
    squared: bool
    powers: Pointer
    rows: Pointer
    spare_powers: Pointer
    spare_rows: Pointer
    ranks: Pointer


@shared
def shortlist_size(k: int) -> int:
    """The float64 elements of memory that a shortlist takes."""
    return 3 * (2 * k + 160) + RUN + 32


@inlined
def shortlist_in(memory: Pointer, k: int, squared: bool) -> Shortlist:
    size = 2 * k + 160
    ranks = aligned(memory, np.int32)
    powers = aligned(at(ranks, 2 * RUN), np.float64)
    spare = aligned(at(powers, size), np.float64)
    rows = aligned(at(spare, size), np.int32)
    return Shortlist(k, squared, powers, rows, spare, aligned(at(rows, size), np.int32), ranks)


@inlined
def append(best: Shortlist, count: int, powers: Vector, rows: Vector, bound: float) -> int:
    """Add the candidates within `bound`, and return the new count."""
    inside = powers <= bound
    write(best.powers, count, compress(powers, inside))
    write(best.rows, count, compress(rows, inside))
    return count + int(simd.count_bits(simd.bits(inside)))


@inlined
def cutoff(values: Pointer, count: int, k: int, spare: Pointer) -> float:
    """A value with k or a few more of `values` at or below it: the best of 16 tried at once."""
    write(spare, 0, spaced(count))
    trials = gather(values, spare, 1, 16)
    below = simd.splat(0, 16)
    for i in range(count):
        below = simd.where(trials >= values[i], below + 1, below)
    return float(simd.smallest(simd.where(below >= k, trials, UNBOUNDED)))


@inlined
def tighten(best: Shortlist, count: int, bound: float) -> tuple[int, float]:
    """Lower the bound of a list of k or more, and return (count, bound) with count <= 1.5k + 16."""
    bound = min(bound, cutoff(best.powers, count, best.k, best.spare_rows) * ROUNDING)
    write(best.powers, count, simd.splat(math.inf, 8))
    kept = variable(0)
    for i in range(0, count, 8):
        kept = append(best, kept, read(best.powers, i, 8), read(best.rows, i, 8), bound)
    if kept <= best.k + best.k // 2 + 16:
        return kept, bound
    # Only ties leave so many, and only their rows can tell them apart.
    distances, rows = _sort(best, kept)
    for i in range(best.k):
        best.powers[i] = distances[i] * distances[i] if best.squared else distances[i]
        best.rows[i] = rows[i]
    return best.k, best.powers[best.k - 1] * ROUNDING


@inlined
def measure(
    metric: Metric,
    X: Pointer,
    query: Pointer,
    found: Pointer,
    hits: int,
    settle: bool,
    best: Shortlist,
    count: int,
    bound: float,
) -> tuple[int, float]:
    """Offer the rows in `found`, and return (count, bound). With `settle`, tighten at the end."""
    for i in range(0, hits, 8):
        real = iota(8) < hits - i
        rows = simd.where(real, read(found, i, 8), found[i])
        if hits - i < 8:
            write(found, i, rows)
        powers = simd.where(real, row_powers(metric, X, at(found, i), query), math.inf)
        if simd.bits(powers <= bound):
            if best.k == 1:
                bound = min(bound, simd.smallest(powers) * ROUNDING)
            count = append(best, count, powers, rows, bound)
        if count > 2 * best.k + 32 or (settle and i + 8 >= hits and count >= best.k > 1):
            count, bound = tighten(best, count, bound)
    return count, bound


@inlined
def emit(best: Shortlist, count: int, own: int, distances: Pointer, rows: Pointer) -> None:
    """Write the k best by (distance, row); or, if `own` is a row, the best k - 1 without it."""
    if count == 1:
        distances[0] = math.sqrt(best.powers[0]) if best.squared else best.powers[0]
        rows[0] = best.rows[0]
        return
    sorted_distances, sorted_rows = _sort(best, count)
    passed = False
    for i in range(best.k - (own >= 0)):
        passed |= sorted_rows[i] == own
        distances[i], rows[i] = sorted_distances[i + passed], sorted_rows[i + passed]


@inlined
def _sort(best: Shortlist, count: int) -> tuple[Pointer, Pointer]:
    """Turn the powers into distances, and return (distances, rows) in order."""
    keys, rows, new_keys, new_rows = best.powers, best.rows, best.spare_powers, best.spare_rows
    # Powers order as their bits do. The leading bits, made unique by the place, nearly sort a run.
    ranks = best.ranks
    for start in range(0, count, RUN):
        size, some_keys, some_rows = min(RUN, count - start), at(keys, start), at(rows, start)
        for i in range(0, size, 8):
            powers = read(some_keys, i, 8)
            leading = simd.convert(simd.reinterpret(powers, np.int64) >> 32, np.int32)
            write(ranks, i, leading & -RUN | iota(8) + i)
            if best.squared:
                write(some_keys, i, simd.sqrt(powers))
        for i in range(0, size, 32):
            mine, places = read(ranks, i, 32), simd.splat(np.int32(0), 32)
            for j in range(size):
                places = simd.where(mine > ranks[j], places + 1, places)
            write(ranks, RUN + i, places)
        for i in range(size):
            place = start + ranks[RUN + i]
            new_keys[place], new_rows[place] = some_keys[i], some_rows[i]
        for i in range(start + 1, start + size):
            key = new_keys[i]
            if key <= new_keys[i - 1]:
                row, j = new_rows[i], i
                while j > start and _ahead(key, row, new_keys[j - 1], new_rows[j - 1]):
                    new_keys[j], new_rows[j] = new_keys[j - 1], new_rows[j - 1]
                    j -= 1
                new_keys[j], new_rows[j] = key, row
    run = RUN
    while run < count:
        keys, rows, new_keys, new_rows = new_keys, new_rows, keys, rows
        for start in range(0, count, 2 * run):
            middle, stop = min(start + run, count), min(start + 2 * run, count)
            a, b = start, middle
            for place in range(start, stop):
                ahead = _ahead(keys[b], rows[b], keys[a], rows[a])
                from_b = (a == middle) | ((b < stop) & ahead)
                source = b if from_b else a
                new_keys[place], new_rows[place] = keys[source], rows[source]
                a, b = a + 1 - from_b, b + from_b
        run *= 2
    return new_keys, new_rows


@inlined
def _ahead(distance: float, row: int, other_distance: float, other_row: int) -> bool:
    return (distance < other_distance) | ((distance == other_distance) & (row < other_row))
