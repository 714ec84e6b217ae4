"""The k-th smallest norm among n random points, with the points screened by their keys.

Both kernels work through a sample in batches, and return powers in the units of `screening`.
"""

import math

import numpy as np

from coverhart.sims.geometry.norms import extend, fill_ball_powers
from coverhart.sims.geometry.ranks import BLOCK, PLACES, bracket, select
from coverhart.sims.geometry.screening import (
    NORMALIZED,
    REJECTED,
    Space,
    cut_to_ball,
    draw_keys,
    exact_power,
    make_room,
    trailing_parts,
)
from coverhart.sims.inputs import Floats
from coverhart.sims.native.jit import borrowing, kernel
from coverhart.sims.native.simd import (
    Vector,
    bits,
    convert,
    count_bits,
    load,
    lowest_bit,
    maximum,
    minimum,
    smallest,
    splat,
    store,
    where,
)
from coverhart.sims.streams import LANES, Stream, next_words, resume

_FAR = np.float32(math.inf)


@borrowing
def _admit(keys: Vector, remaining: int, rejects: bool) -> tuple[Vector, int]:
    """Keep at most `remaining` of a block's points, and return how many are still to come."""
    inside = bits(keys < _FAR) if rejects else -1
    if count_bits(inside) > remaining:
        cut = remaining
        if rejects:
            rest = inside
            for _ in range(remaining):
                rest &= rest - 1
            cut = lowest_bit(rest)
        keys = where(load(PLACES, 0, BLOCK) < cut, keys, _FAR)
    return keys, remaining - count_bits(inside)


@kernel
def fill_kth_powers(stream: Stream, out: Floats, n: int, k: int, space: Space, batch: int) -> None:
    """One sample at a time, with its points across the lanes. `batch` is a multiple of BLOCK."""
    rng, slack = resume(stream), space.slack
    points, pool = make_room(batch // BLOCK, space), np.empty(2 * k + batch)
    _, keys, powers = points
    for sample in range(len(out)):
        remaining, pooled, rank, bound, alone = n, 0, k, space.largest, True
        while remaining > 0:
            size, least = 0, splat(_FAR, BLOCK)
            while remaining > 0 and size < batch:
                if space.method == NORMALIZED:  # uses the stream itself; `rng` then lies idle
                    fill_ball_powers(stream, powers, size, min(remaining, BLOCK), space.d, space.p)
                    store(powers, size, load(powers, size, BLOCK) * space.largest)
                    block = convert(load(powers, size, BLOCK), np.float32)
                else:
                    limit = math.inf if alone or space.method == REJECTED else bound + slack
                    rng, block = draw_keys(rng, points, size, space, limit)
                    if space.method == REJECTED:
                        rng, block = cut_to_ball(rng, points, size, space, block)
                block, remaining = _admit(block, remaining, space.method == REJECTED)
                store(keys, size, block)
                least = minimum(least, block)
                if alone or bits(block <= bound + slack):
                    size += BLOCK
            low = high = min(np.float64(smallest(least)), bound)
            if k > 1:
                low, high = bracket(keys, size, k, low, bound, slack)
            # With all n points in one batch, those surely nearer than rank k need only be counted.
            floor, alone = low - slack if alone and remaining <= 0 else -1.0, False
            for first in range(0, size, BLOCK):
                block = load(keys, first, BLOCK)
                nearer = bits(block < floor)
                rank -= count_bits(nearer)
                unsettled = bits(block <= high + slack) ^ nearer
                while unsettled:
                    point = first + lowest_bit(unsettled)
                    rng, pool[pooled] = exact_power(rng, points, point, space)
                    pooled += 1
                    unsettled &= unsettled - 1
            if pooled >= rank + rank // 2 or remaining <= 0:
                bound, pooled = select(pool, pooled, rank), rank
        out[sample] = bound


@kernel
def fill_least_powers(stream: Stream, out: Floats, n: int, space: Space, batch: int) -> None:
    """For k = 1: BLOCK samples abreast, one to a lane, so that small samples cost little each."""
    rng, d, slack = resume(stream), space.d, space.slack
    points = make_room(batch, space)
    leads, keys, _ = points
    leaders, two_best = np.empty(BLOCK, np.int32), np.empty(2 * BLOCK, np.float32)
    chosen, powers = np.empty(BLOCK * d, np.uint16), np.empty(BLOCK)
    for start in range(0, len(out), BLOCK):
        for sample in range(start, min(start + BLOCK, len(out))):
            out[sample] = space.largest
        found, steps = splat(np.int32(0), BLOCK), n
        while steps > 0:
            size, best, second = 0, splat(_FAR, BLOCK), splat(_FAR, BLOCK)
            leader = splat(np.int32(0), BLOCK)
            while steps > 0 and size < batch * BLOCK:
                rng, block = draw_keys(rng, points, size, space, math.inf)
                steps -= 1
                if space.method == REJECTED:
                    rng, block = cut_to_ball(rng, points, size, space, block)
                    block = where(found < n, block, _FAR)
                    found = where(block < _FAR, found + 1, found)
                    if steps == 0:
                        steps = n - smallest(found)
                store(keys, size, block)
                second = minimum(second, maximum(best, block))
                leader = where(block < best, splat(np.int32(size), BLOCK), leader)
                best = minimum(block, best)
                size += BLOCK
            store(leaders, 0, leader)
            store(two_best, 0, best)
            store(two_best, BLOCK, second)

            # Finish the point with the best key in every lane at once.
            for j in range(d):
                for i in range(BLOCK):
                    chosen[j * BLOCK + i] = leads[np.uint64(leaders[i] * d + j * BLOCK + i)]
            for i in range(0, BLOCK, LANES):
                power = splat(0.0, LANES)
                for j in range(d):
                    rng, words = next_words(rng)
                    lead = convert(load(chosen, j * BLOCK + i, LANES), np.float64)
                    power = extend(power, lead + trailing_parts(words), space.p)
                store(powers, i, power)

            for i in range(min(BLOCK, len(out) - start)):
                reach, bound = two_best[i] + slack, out[start + i]
                if reach < min(two_best[BLOCK + i], space.finished):
                    bound = min(bound, powers[i])
                elif two_best[i] <= bound + slack:  # rare: a close second, or the ball's surface
                    for point in range(i, size, BLOCK):
                        if keys[point] <= reach:
                            rng, exact = exact_power(rng, points, point, space)
                            bound = min(bound, exact)
                out[start + i] = bound
