"""Find the training points within reach of a block of queries.

Points and queries are sorted along one Z-order curve, which keeps most neighbors together. Each
run of DEPTH points is a leaf, and a binary tree in heap order holds their bounding boxes. The
order affects only speed: a leaf is skipped only if its box is out of reach.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.native import simd
from coverhart.sims.native.jit import borrowing, kernel
from coverhart.sims.native.simd import Vector
from coverhart.sims.smoothing.tiles import DEPTH, LANES, item, row
from coverhart.sims.threads import map_chunks

# The curve and the boxes use the first features alone. Boxes in more exclude almost nothing.
_AXES = 8
# Sorting a row takes about as long as this many operations on one lane.
_SORT_COST = 1000


class Layout(NamedTuple):
    """The rows of X and of Q in curve order, a leaf near each block of queries, and the tree."""

    order: Integers
    query_order: Integers
    homes: Integers
    X: Floats  # in that order
    boxes: Floats  # (nodes, axes, 2), low and high


def lay_out(X: Floats, Q: Floats, radius: float, cost: int, workers: int) -> Layout:
    """Sort for queries that skip points beyond `radius`, and spend `cost` operations on the others.

    If sorting would not pay, the rows stay as given and the boxes have no axes, so none is skipped.
    """
    n, m = len(X), len(Q)
    leaves = 1 << ((n - 1) // DEPTH).bit_length()
    if n > DEPTH and n * m * cost > _SORT_COST * (n + m + 1000):
        sample = X[:: n // 256 + 1, :_AXES].T.copy()
        low = sample.min(axis=1)
        span = float((sample.max(axis=1) - low).max())
        if radius < span:
            # The margin is for points outside the sample's box.
            row_bits, workers = max(n, m).bit_length(), workers if n + m > 2**15 else 1
            sort = functools.partial(_sorted_keys, low - span, 4 * span, row_bits)
            order, query_order = map_chunks(sort, [X, Q], workers if min(n, m) > 2**13 else 1)
            homes = order[DEPTH::DEPTH].searchsorted(query_order[::LANES])
            order &= 2**row_bits - 1
            query_order &= 2**row_bits - 1
            X, boxes = X.take(order, axis=0), np.empty((2 * leaves, len(low), 2))
            _fill_boxes(X, boxes)
            return Layout(order, query_order, homes, X, boxes)
    homes = np.zeros(-(-m // LANES), np.int64)
    return Layout(np.arange(n), np.arange(m), homes, X, np.empty((2 * leaves, 0, 2)))


def _sorted_keys(corner: Floats, side: float, row_bits: int, X: Floats) -> Integers:
    """Each row's position on the curve, followed by its number."""
    keys = np.empty(len(X), np.int64)
    _fill_keys(X, corner, side, row_bits, _spread_bytes(len(corner)), keys)
    keys.sort()
    return keys


@functools.cache
def _spread_bytes(axes: int) -> Integers:
    """Each byte, with its bit i moved to position i·axes."""
    return np.array([sum((byte >> i & 1) << i * axes for i in range(8)) for byte in range(256)])


@kernel
def _fill_keys(
    X: Floats,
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
            cell = int(min(max((X[i, a] - corner[a]) * density, 0.0), cells - 1))
            if axes == 1:
                key = cell
                break
            for bit in range(0, bits, 8):
                key |= spread[cell >> bit & 255] << (bit * axes + a)
        keys[i] = key << row_bits | i


@kernel
def _fill_boxes(X: Floats, boxes: Floats) -> None:
    n, d = X.shape
    leaves = len(boxes) // 2
    for node in range(2 * leaves - 1, 0, -1):
        for a in range(boxes.shape[1]):
            low, high = math.inf, -math.inf
            if node >= leaves:
                for j in range((node - leaves) * DEPTH, min((node - leaves + 1) * DEPTH, n)):
                    x = item(X, j * d + a)
                    low, high = min(low, x), max(high, x)
            else:
                low = min(boxes[2 * node, a, 0], boxes[2 * node + 1, a, 0])
                high = max(boxes[2 * node, a, 1], boxes[2 * node + 1, a, 1])
            boxes[node, a, 0], boxes[node, a, 1] = low, high


@borrowing
def next_step(boxes: Floats, block: Floats, reach: Vector, home: int, step: int) -> int:
    """The first step from `step` on whose leaf is within some lane's squared `reach`.

    Step s visits leaf s ^ home: the home leaf, then its sibling, then their parent's sibling and so
    on, which finds near points early and needs no stack. A walk that is over gives a step past
    the last leaf.
    """
    leaves, axes = len(boxes) // 2, boxes.shape[1]
    level = simd.lowest_bit(step) if step else 0
    while step < leaves:
        box = 2 * axes * ((leaves + (step ^ home)) >> level)
        distance = simd.splat(0.0, LANES)
        for a in range(axes):
            q, low, high = row(block, a), item(boxes, box + 2 * a), item(boxes, box + 2 * a + 1)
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
