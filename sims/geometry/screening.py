"""Random points known at first only by the leading 16 bits of their coordinates.

One random word gives the leading bits of four coordinates. From these a point gets a float32 key,
and two points whose keys differ by more than a known slack have norms in the same order. The other
37 bits of its coordinates are drawn only if the keys leave its part in the answer open, so the
answer is the one that drawing all 53 bits of every coordinate would give.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from coverhart.sims.geometry.norms import MAX_NORM, extend
from coverhart.sims.geometry.ranks import BLOCK, PLACES, Keys
from coverhart.sims.inputs import Floats
from coverhart.sims.native.jit import borrowing, inlined
from coverhart.sims.native.simd import (
    Vector,
    bits,
    convert,
    lane,
    load,
    lowest_bit,
    reinterpret,
    splat,
    store,
    where,
)
from coverhart.sims.streams import LANES, Registers, next_words

# A batch of points: leading bits [block, coordinate, point], keys, and the powers known exactly.
Points: TypeAlias = tuple[NDArray[np.uint16], Keys, Floats]

EDGE = 2.0**16  # of the cube, and the radius of the ball, in units of the leading bits
CUBE, REJECTED, NORMALIZED = range(3)
# The balls, by (d, p), that fill enough of their cube for rejection to pay, and about how much.
_SHARES = {(2, 1): 0.5, (3, 1): 0.16, (2, 2): 0.78, (3, 2): 0.52, (4, 2): 0.3}


class Space(NamedTuple):
    """A region and a norm, as the kernels need them. Powers are in units of EDGE^p."""

    d: int
    p: int
    method: int  # the cube; a ball cut from the cube; or a ball from `fill_ball_powers`
    share: float  # about what share of the points drawn are kept: for sizing buffers only
    slack: float
    largest: float  # no point of the region has a larger power
    finished: float  # points with keys from here up had all their bits drawn at once


def describe(d: int, p: int, ball: bool) -> Space:
    if p == MAX_NORM:
        return Space(d, p, CUBE, 1.0, 1.0, EDGE, math.inf)
    unit = EDGE**p
    # The missing bits add less than p unit/EDGE to each term. A key has at most 2d roundings, each
    # within 2^-24 of d units; two keys are compared, through a threshold that is rounded as well.
    slack = d * unit * (p / EDGE + (4 * d + 4) * 2.0**-24)
    if not ball:
        return Space(d, p, CUBE, 1.0, slack, d * unit, math.inf)
    if share := _SHARES.get((d, p)):
        return Space(d, p, REJECTED, share, slack, unit, float(np.float32(unit - slack)))
    return Space(d, p, NORMALIZED, 1.0, unit * 2.0**-21, unit, 0.0)


@inlined
def make_room(blocks: int, space: Space) -> Points:
    size = blocks * BLOCK
    leads = np.empty(0 if space.method == NORMALIZED else size * space.d, np.uint16)
    return leads, np.empty(size, np.float32), np.empty(size)


@inlined
def trailing_parts(words: Vector) -> Vector:
    """The 37 bits that complete a coordinate, as a number in [0, 1)."""
    return reinterpret((words >> 27 << 15) | 0x3FF << 52, np.float64) - 1.0


@borrowing
def _finish(rng: Registers, points: Points, point: int, space: Space) -> tuple[Registers, float]:
    offset, power = (point & -BLOCK) * space.d + (point & (BLOCK - 1)), splat(0.0, 1)
    for start in range(0, space.d, LANES):
        rng, words = next_words(rng)
        rests = trailing_parts(words)
        for j in range(min(LANES, space.d - start)):
            lead = convert(load(points[0], offset + (start + j) * BLOCK, 1), np.float64)
            power = extend(power, lead + lane(rests, j), space.p)
    return rng, lane(power, 0)


@borrowing
def exact_power(
    rng: Registers, points: Points, point: int, space: Space
) -> tuple[Registers, float]:
    """The power of one point, with its remaining bits drawn. Ask at most once for each point."""
    if points[1][point] >= space.finished:
        return rng, points[2][point]
    return _finish(rng, points, point, space)


@borrowing
def draw_keys(
    rng: Registers, points: Points, first: int, space: Space, limit: float
) -> tuple[Registers, Vector]:
    """Draw BLOCK points of the cube, and give up once all their keys are above `limit`."""
    keys = splat(np.float32(0), BLOCK)
    for j in range(space.d):
        rng, words = next_words(rng)
        lead = reinterpret(words, np.uint16)
        store(points[0], first * space.d + j * BLOCK, lead)
        keys = extend(keys, convert(lead, np.float32), space.p)
        if limit < math.inf and j & 3 == 1 and not bits(keys <= limit):
            break
    return rng, keys


@borrowing
def cut_to_ball(
    rng: Registers, points: Points, first: int, space: Space, keys: Vector
) -> tuple[Registers, Vector]:
    """Give an infinite key to each point outside the ball. Those near its surface are finished."""
    near = keys <= space.largest + space.slack
    doubtful = bits(near & (keys >= space.finished))
    keys = where(near, keys, math.inf)
    while doubtful:
        place = lowest_bit(doubtful)
        rng, power = _finish(rng, points, first + place, space)
        points[2][first + place] = power
        keys = where(
            load(PLACES, 0, BLOCK) == (place if power > space.largest else -1), math.inf, keys
        )
        doubtful &= doubtful - 1
    return rng, keys
