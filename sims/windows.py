"""Find the training points within reach of a block of queries.

Points and queries are sorted along one Z-order curve, which keeps most neighbors together. Each
run of DEPTH points is a leaf, and a binary tree in heap order holds their bounding boxes. The
order affects only speed: a leaf is skipped only if its box is out of reach.
"""

import functools
import math

import numpy as np

from coverhart.sims import simd
from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.jit import inlined, kernel
from coverhart.sims.simd import Vector
from coverhart.sims.threads import map_chunks
from coverhart.sims.tiles import DEPTH, LANES, at, row

# The curve and the boxes use the first features alone. Boxes in more exclude almost nothing.
_AXES = 8


def curve_order(
    X: Floats, Q: Floats, scale: float, radius: float, workers: int
) -> tuple[Integers, Integers, Integers]:
    """Return orders for the rows of X and of Q, and a leaf near each block of ordered queries.

    `radius` is the reach of a query after scaling. Rows stay as given if sorting would not pay.
    """
    n, m = len(X), len(Q)
    if n > 2 * DEPTH and m > 16 and n * m > 2**16:
        sample = X[:: n // 256 + 1, :_AXES] * scale
        low = sample.min(axis=0)
        span = float((sample.max(axis=0) - low).max())
        if radius < 0.5 * span:
            row_bits = max(n, m).bit_length()
            # The margin is for points outside the sample's box.
            sort = functools.partial(_sorted_keys, scale, low - span, 4 * span, row_bits)
            keys, query_keys = map_chunks(sort, [X, Q], workers if min(n, m) > 2**14 else 1)
            homes = np.searchsorted(keys[DEPTH::DEPTH], query_keys[::LANES])
            keys &= 2**row_bits - 1
            query_keys &= 2**row_bits - 1
            return keys, query_keys, homes
    return np.arange(n), np.arange(m), np.zeros(-(-m // LANES), np.int64)


def _sorted_keys(scale: float, corner: Floats, side: float, row_bits: int, X: Floats) -> Integers:
    """Each row's position on the curve, followed by its number."""
    keys = np.empty(len(X), np.int64)
    _fill_keys(X, scale, corner, side, row_bits, _spread_bytes(len(corner)), keys)
    keys.sort()
    return keys


@functools.cache
def _spread_bytes(axes: int) -> Integers:
    """Each byte, with its bit i moved to position i·axes."""
    return np.array([sum((byte >> i & 1) << i * axes for i in range(8)) for byte in range(256)])


@kernel
def _fill_keys(
    X: Floats,
    scale: float,
    corner: Floats,
    side: float,
    row_bits: int,
    spread: Integers,
    keys: Integers,
) -> None:
    axes = len(corner)
    bits = min((63 - row_bits) // axes, 40)
    cells = float(1 << bits)
    density = cells / side
    for i in range(len(X)):
        key = 0
        for a in range(axes):
            cell = int(min(max((X[i, a] * scale - corner[a]) * density, 0.0), cells - 1))
            for bit in range(0, bits, 8):
                key |= spread[cell >> bit & 255] << (bit * axes + a)
        keys[i] = key << row_bits | i


def arrange(
    X: Floats, y: Floats, order: Integers, scale: float, y_scale: float
) -> tuple[Floats, Floats]:
    """Return the scaled rows (x, y) in `order`, and boxes of shape (nodes, axes, 2)."""
    n, d = X.shape
    leaves = 1 << ((n - 1) // DEPTH).bit_length()
    table, boxes = np.empty((n, d + 1)), np.empty((2 * leaves, min(d, _AXES), 2))
    _arrange(X, y, order, scale, y_scale, table, boxes)
    return table, boxes


@kernel
def _arrange(
    X: Floats,
    y: Floats,
    order: Integers,
    scale: float,
    y_scale: float,
    table: Floats,
    boxes: Floats,
) -> None:
    n, d = X.shape
    for j in range(n):
        for a in range(d):
            table[j, a] = at(X, order[j] * d + a) * scale
        table[j, d] = at(y, order[j] * y.shape[1]) * y_scale
    leaves = len(boxes) // 2
    for node in range(2 * leaves - 1, 0, -1):
        for a in range(boxes.shape[1]):
            low, high = math.inf, -math.inf
            if node >= leaves:
                for j in range((node - leaves) * DEPTH, min((node - leaves + 1) * DEPTH, n)):
                    x = at(table, j * (d + 1) + a)
                    low, high = min(low, x), max(high, x)
            else:
                low = min(boxes[2 * node, a, 0], boxes[2 * node + 1, a, 0])
                high = max(boxes[2 * node, a, 1], boxes[2 * node + 1, a, 1])
            boxes[node, a, 0], boxes[node, a, 1] = low, high


@inlined
def next_step(boxes: Floats, block: Floats, reach: Vector, home: int, step: int) -> int:
    """The first step from `step` on whose leaf is within some lane's squared `reach`.

    Step s visits leaf s ^ home: the home leaf, then its sibling, then their parent's sibling and so
    on, which finds near points early and needs no stack. The walk ends at the number of leaves.
    """
    leaves, axes = len(boxes) // 2, boxes.shape[1]
    level = simd.lowest_bit(step) if step else 0
    while step < leaves:
        box = 2 * axes * ((leaves + (step ^ home)) >> level)
        distance = simd.splat(0.0, LANES)
        for a in range(axes):
            q, low, high = row(block, a), at(boxes, box + 2 * a), at(boxes, box + 2 * a + 1)
            gap = q - simd.minimum(simd.maximum(q, low), high)
            distance = simd.fma(gap, gap, distance)
        if not simd.bits(distance <= reach):
            step += 1 << level
            level = simd.lowest_bit(step)
        elif level:
            level -= 1
        else:
            break
    return step
