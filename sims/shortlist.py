"""Keep the k best of a stream of (power, row) candidates, without a heap.

Candidates within the current bound are appended unsorted. Now and then the bound is lowered and
the list is filtered; it is sorted once, at the end. All three steps are branch-free vector loops.
"""

import math
from typing import NamedTuple

import numpy as np

from coverhart.sims import simd
from coverhart.sims.jit import inlined, kernel
from coverhart.sims.pointers import (
    Pointer,
    aligned,
    at,
    compress,
    gather,
    read,
    spaced,
    variable,
    write,
)
from coverhart.sims.simd import Vector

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


@kernel
def shortlist_size(k: int) -> int:
    """The float64 elements of memory that a shortlist takes."""
    return 3 * (2 * k + 160) + 32


@inlined
def shortlist_in(memory: Pointer, k: int, squared: bool) -> Shortlist:
    size = 2 * k + 160
    powers = aligned(memory, np.float64)
    spare = aligned(at(powers, size), np.float64)
    rows = aligned(at(spare, size), np.int32)
    return Shortlist(k, squared, powers, rows, spare, aligned(at(rows, size), np.int32))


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
    """Lower the bound of a list of k or more, and return (count, bound) with count <= 2k + 64."""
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
def emit(best: Shortlist, count: int, own: int, distances: Pointer, rows: Pointer) -> None:
    """Write the k best by (distance, row); or, if `own` is a row, the best k - 1 without it."""
    if count == 1:
        distances[0] = math.sqrt(best.powers[0]) if best.squared else best.powers[0]
        rows[0] = best.rows[0]
        return
    sorted_distances, sorted_rows = _sort(best, count)
    source = 0
    for i in range(best.k - (own >= 0)):
        source += sorted_rows[source] == own
        distances[i], rows[i] = sorted_distances[source], sorted_rows[source]
        source += 1


@inlined
def _sort(best: Shortlist, count: int) -> tuple[Pointer, Pointer]:
    """Turn the powers into distances, and return (distances, rows) in order."""
    keys, rows, new_keys, new_rows = best.powers, best.rows, best.spare_powers, best.spare_rows
    if best.squared:
        for i in range(0, count, 8):
            write(keys, i, simd.sqrt(read(keys, i, 8)))
    for i in range(0, count, 8):
        start = i - i % RUN
        # Distances order as their bits do, and adding 1 to the bits turns < into <=.
        mine, my_rows = simd.reinterpret(read(keys, i, 8), np.int64), read(rows, i, 8)
        places = simd.splat(start, 8)
        for other in range(start, min(start + RUN, count)):
            theirs = simd.reinterpret(simd.splat(keys[other], 8), np.int64)
            ahead = theirs < simd.where(my_rows > rows[other], mine + 1, mine)
            places = simd.where(ahead, places + 1, places)
        for j in range(min(8, count - i)):
            place = simd.lane(places, j)
            new_keys[place], new_rows[place] = keys[i + j], rows[i + j]
    run = RUN
    while run < count:
        keys, rows, new_keys, new_rows = new_keys, new_rows, keys, rows
        for start in range(0, count, 2 * run):
            middle, stop = min(start + run, count), min(start + 2 * run, count)
            a, b = start, middle
            for place in range(start, stop):
                ahead = (keys[b] < keys[a]) | ((keys[b] == keys[a]) & (rows[b] < rows[a]))
                from_b = (a == middle) | ((b < stop) & ahead)
                source = b if from_b else a
                new_keys[place], new_rows[place] = keys[source], rows[source]
                a, b = a + 1 - from_b, b + from_b
        run *= 2
    return new_keys, new_rows
