"""Distances and matrix products on tiles, which the smoothers and kernel ridge are built from.

A tile is a flat array of rows, each one vector of LANES floats. A lane belongs to one query, so
sums over the training points never cross lanes. A `block` is the tile of LANES queries'
coordinates, one row for each feature.
"""

import math

import numpy as np

from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.native import simd
from coverhart.sims.native.jit import borrowing, kernel, shared
from coverhart.sims.native.lowering import AVX512
from coverhart.sims.native.pointers import variable
from coverhart.sims.native.simd import Vector
from coverhart.sims.threads import spans

# Four rows of sums fill half of the vector registers.
LANES = 32 if AVX512 else 8
# Training points in one tile, which then stays in the first-level cache.
DEPTH = 64
# Columns of responses that are copied together, so that they are read from memory in long runs.
_COLUMNS = 256
# Their strips lie an odd number of rows apart, or they would all compete for the same cache sets.
_PITCH = DEPTH + 1
SPARE_ROWS = _PITCH * _COLUMNS // LANES


@shared
def new_tile(rows: int) -> Floats:
    """An uninitialized tile that starts on a cache line."""
    spare = np.empty(rows * LANES + 8)
    skip = (64 - np.int64(spare.ctypes.data) % 64) // 8
    return spare[skip : skip + rows * LANES]


@borrowing
def row(tile: Floats, index: int) -> Vector:
    return simd.load(tile, index * LANES, LANES)


@borrowing
def put(tile: Floats, index: int, vector: Vector) -> None:
    simd.store(tile, index * LANES, vector)


@borrowing
def add(tile: Floats, index: int, vector: Vector) -> None:
    put(tile, index, row(tile, index) + vector)


@borrowing
def item(array: Floats, offset: int) -> float:
    """The element at a flat offset, without the test for a negative index."""
    value: float = simd.lane(simd.load(array, offset, 1), 0)
    return value


def block_spans(queries: int, cost: int, workers: int) -> list[tuple[int, int]]:
    """Cut the blocks of queries into chunks, given the multiplications that one query may take.

    A chunk is worth waking a thread, yet small enough to balance the load and let Ctrl-C through.
    """
    blocks = -(-queries // LANES)
    work = min(max(queries * cost // (32 * workers), 5 * 10**6), 10**10)
    return spans(blocks, work // (cost * LANES) + 1)


def in_safe_units(X: Floats, Q: Floats, h: float) -> tuple[Floats, Floats, float, float]:
    """Return X, Q, h and the largest coordinate, in units where no square that matters is lost."""
    size = max(magnitude(X.reshape(-1)), magnitude(Q.reshape(-1)))
    if h < 1e-100 * size:
        raise ValueError(f"h must be at least 1e-100 of the largest coordinate, {size:g}, not {h}")
    if (scale := safe_scale(size or h)) != 1:
        X, Q = X * scale, Q * scale
    return X, Q, min(h * scale, 1e100), size * scale  # beyond 1e100, every weight rounds to 1


def safe_scale(size: float) -> float:
    """1 for a moderate `size`, and otherwise a power of two, which scales exactly, near 1/size."""
    return 1.0 if 1e-10 < size < 1e10 else math.ldexp(1.0, -max(math.frexp(size)[1], -1000))


def gaussian_rate(h: float) -> float:
    """The `rate` for which exp(-r²/2h²) = 2^(r²·rate)."""
    return -0.5 / (math.log(2) * h * h)


@kernel
def magnitude(values: Floats) -> float:
    """The largest absolute value in a 1-D array."""
    sizes = simd.splat(0.0, LANES)
    for index in range(len(values) // LANES):
        sizes = simd.maximum(sizes, simd.absolute(row(values, index)))
    size: float = simd.largest(sizes)
    for index in range(len(values) - len(values) % LANES, len(values)):
        size = max(size, abs(values[index]))
    return size


@kernel
def fill_block(Q: Floats, rows: Integers, block: Floats) -> None:
    """Put Q[rows] into `block`. Spare lanes repeat the last query."""
    for lane in range(LANES):
        source = rows[min(lane, len(rows) - 1)]
        for a in range(Q.shape[1]):
            block[a * LANES + lane] = Q[source, a]


@borrowing
def squared_distances(X: Floats, start: int, stop: int, block: Floats, tile: Floats) -> Vector:
    """Fill `tile` from the direct differences of X[start:stop]; return each lane's smallest.

    Points are taken three at a time, the most whose differences fit in registers.
    """
    d, last = X.shape[1], stop - 1
    least = simd.splat(math.inf, LANES)
    for j in range(start, stop, 3):
        j1, j2 = min(j + 1, last), min(j + 2, last)
        s0 = s1 = s2 = simd.splat(0.0, LANES)
        for a in range(d):
            q = row(block, a)
            t0, t1, t2 = q - item(X, j * d + a), q - item(X, j1 * d + a), q - item(X, j2 * d + a)
            s0, s1, s2 = simd.fma(t0, t0, s0), simd.fma(t1, t1, s1), simd.fma(t2, t2, s2)
        put(tile, j - start, s0)
        put(tile, j1 - start, s1)
        put(tile, j2 - start, s2)
        least = simd.minimum(least, simd.minimum(simd.minimum(s0, s1), s2))
    return least


@borrowing
def product(
    A: Floats, corner: int, down: int, across: int, tile: Floats, first: int, depth: int
) -> tuple[Vector, Vector, Vector, Vector]:
    """Rows r = 0..3 of Σ_k A[corner + r·down + k·across] · row(tile, first + k), k < depth."""
    s0 = s1 = s2 = s3 = simd.splat(0.0, LANES)
    for k in range(depth):
        b, offset = row(tile, first + k), corner + k * across
        s0 = simd.fma(b, item(A, offset), s0)
        s1 = simd.fma(b, item(A, offset + down), s1)
        s2 = simd.fma(b, item(A, offset + 2 * down), s2)
        s3 = simd.fma(b, item(A, offset + 3 * down), s3)
    return s0, s1, s2, s3


@kernel
def add_weighted(
    weights: Floats, Y: Floats, sources: Integers, out: Floats, targets: Integers, spare: Floats
) -> None:
    """out[targets[lane]] += Σ_j row(weights, j)[lane] · Y[sources[j]], for up to DEPTH sources.

    `spare` is a tile of SPARE_ROWS rows.
    """
    depth, count, outputs = len(sources), len(targets), Y.shape[1]
    whole = outputs - outputs % LANES
    for left in range(0, whole, _COLUMNS):
        strips = min(_COLUMNS, whole - left) // LANES
        for j in range(depth):
            place = sources[j] * outputs + left
            for strip in range(strips):
                put(spare, strip * _PITCH + j, simd.load(Y, place + strip * LANES, LANES))
        for lane in range(0, count, 4):
            # A compact kernel leaves zero weights at both ends of a sorted tile.
            low, high = variable(0), depth
            while low < high and simd.bits(simd.load(weights, low * LANES + lane, 4) == 0.0) == 15:
                low += 1
            while (
                low < high
                and simd.bits(simd.load(weights, (high - 1) * LANES + lane, 4) == 0.0) == 15
            ):
                high -= 1
            for strip in range(strips if low < high else 0):
                first = strip * _PITCH + low
                rows = product(weights, low * LANES + lane, 1, LANES, spare, first, high - low)
                for r in range(min(4, count - lane)):
                    place = targets[lane + r] * outputs + left + strip * LANES
                    simd.store(out, place, simd.load(out, place, LANES) + rows[r])
    for column in range(whole, outputs):
        sums = simd.splat(0.0, LANES)
        for j in range(depth):
            sums = simd.fma(row(weights, j), item(Y, sources[j] * outputs + column), sums)
        put(spare, 0, sums)
        for lane in range(count):
            out[targets[lane], column] += item(spare, lane)
