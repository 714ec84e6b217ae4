"""The k-th smallest norm among n random points, drawing only the bits that can matter.

A random word gives the leading 16 bits of four coordinates. From these each point of a batch gets
a float32 key, which orders any two points whose keys differ by more than a known `slack`. Only a
point that the keys cannot place on one side of rank k gets the other 37 bits of its coordinates.
The answer is the one that drawing all 53 bits of every coordinate would give.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from coverhart.sims.inputs import Floats
from coverhart.sims.jit import inlined, kernel
from coverhart.sims.norms import MAX_NORM, extend, root
from coverhart.sims.ranks import BLOCK, bracket, select
from coverhart.sims.simd import (
    Vector,
    bits,
    convert,
    count_bits,
    lane,
    load,
    lowest_bit,
    minimum,
    reinterpret,
    smallest,
    splat,
    store,
    where,
)
from coverhart.sims.streams import LANES, Registers, Stream, next_words, resume

Leads: TypeAlias = NDArray[np.uint16]

EDGE = 2.0**16  # of the cube, in the units of the leading bits
_PLACES = np.arange(BLOCK, dtype=np.int32)


def key_slack(d: int, p: int) -> float:
    """A bound on how far the order of two keys can be from the order of the true powers."""
    if p == MAX_NORM:
        return 1.0
    # The missing bits add less than p EDGE^(p−1) to each term. Each of the at most 2d roundings in
    # a key is at most 2^-24 of d EDGE^p; there are two keys, and a threshold is rounded as well.
    return float(d * (p * EDGE ** (p - 1) + (4 * d + 4) * 2.0**-24 * EDGE**p))


@inlined
def _draw_block(
    rng: Registers, leads: Leads, first: int, d: int, p: int, limit: float
) -> tuple[Registers, Vector]:
    """Draw the keys of BLOCK points, and give up once all of them are above `limit`."""
    keys = splat(np.float32(0), BLOCK)
    for j in range(d):
        rng, words = next_words(rng)
        lead = reinterpret(words, np.uint16)
        store(leads, first * d + j * BLOCK, lead)
        keys = extend(keys, convert(lead, np.float32), p)
        if j & 3 == 3 and not bits(keys <= limit):
            break
    return rng, keys


@inlined
def _finish(rng: Registers, leads: Leads, point: int, d: int, p: int) -> tuple[Registers, float]:
    """Draw the remaining bits of one point, and return the power of its norm."""
    offset = (point & -BLOCK) * d + (point & (BLOCK - 1))
    power = splat(0.0, 1)
    for start in range(0, d, LANES):
        rng, words = next_words(rng)
        for j in range(min(LANES, d - start)):
            rest = np.int64(lane(words, j) >> np.uint64(27)) * 2.0**-37
            power = extend(power, splat(leads[offset + (start + j) * BLOCK] + rest, 1), p)
    return rng, lane(power, 0)


@kernel
def fill_kth_norms(
    stream: Stream, out: Floats, n: int, d: int, k: int, p: int, batch: int, slack: float
) -> None:
    """Fill `out` with k-th smallest norms of n points of [0, EDGE)^d, `batch` points at a time."""
    rng = resume(stream)
    leads, keys = np.empty(batch * d, np.uint16), np.empty(batch, np.float32)
    pool = np.empty(2 * k + batch)
    largest = (1 if p == MAX_NORM else d) * EDGE ** max(p, 1)
    for sample in range(len(out)):
        remaining, pooled, rank, bound = n, 0, k, largest
        while remaining > 0:
            size, least = 0, splat(np.float32(math.inf), BLOCK)
            while remaining > 0 and size < batch:
                rng, block = _draw_block(rng, leads, size, d, p, bound + slack)
                if remaining < BLOCK:
                    block = where(load(_PLACES, 0, BLOCK) < remaining, block, math.inf)
                remaining -= BLOCK
                store(keys, size, block)
                least = minimum(least, block)
                size += BLOCK if bits(block <= bound + slack) else 0
            low = high = min(float(smallest(least)), bound)
            if k > 1:
                low, high = bracket(keys, size, k, low, bound, slack)
            # With all n points in one batch, those surely nearer than rank k need only be counted.
            floor = low - slack if k > 1 and n <= batch else -1.0
            for first in range(0, size, BLOCK):
                block = load(keys, first, BLOCK)
                nearer = bits(block < floor)
                rank -= count_bits(nearer)
                unsettled = bits(block <= high + slack) ^ nearer
                while unsettled:
                    rng, pool[pooled] = _finish(rng, leads, first + lowest_bit(unsettled), d, p)
                    pooled += 1
                    unsettled &= unsettled - 1
            if pooled >= rank + rank // 2 or remaining <= 0:
                bound, pooled = select(pool, pooled, rank), rank
        out[sample] = root(bound, p)
