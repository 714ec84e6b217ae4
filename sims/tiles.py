"""Distances and matrix products on tiles, which the smoothers and kernel ridge are built from.

A tile is a flat array of rows, each one vector of LANES floats. A lane belongs to one query, so
sums over the training points never cross lanes. A `block` is the tile of LANES queries'
coordinates, one row for each feature.
"""

import math

import numba
import numpy as np
from llvmlite.binding import get_host_cpu_features
from numba.extending import register_jitable

from coverhart.sims import simd
from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.jit import inlined, kernel
from coverhart.sims.simd import Vector
from coverhart.sims.threads import spans

_FEATURES = numba.config.CPU_FEATURES
_WIDE = "+avx512f" in (get_host_cpu_features().flatten() if _FEATURES is None else _FEATURES)

# Four rows of sums fill half of the vector registers.
LANES = 32 if _WIDE else 8
# Training points in one tile, which then stays in the first-level cache.
DEPTH = 64


@register_jitable  # type: ignore[untyped-decorator]
def new_tile(rows: int) -> Floats:
    """An uninitialized tile that starts on a cache line."""
    spare = np.empty(rows * LANES + 8)
    skip = (64 - np.int64(spare.ctypes.data) % 64) // 8
    return spare[skip : skip + rows * LANES]


@inlined
def row(tile: Floats, index: int) -> Vector:
    return simd.load(tile, index * LANES, LANES)


@inlined
def put(tile: Floats, index: int, vector: Vector) -> None:
    simd.store(tile, index * LANES, vector)


@inlined
def at(array: Floats, offset: int) -> float:
    """The element at a flat offset, without the test for a negative index."""
    value: float = simd.lane(simd.load(array, offset, 1), 0)
    return value


def block_spans(queries: int, cost: int, workers: int) -> list[tuple[int, int]]:
    """Cut the blocks of queries into chunks, given the multiplications that one query may take.

    A chunk is worth a thread's start, yet small enough to balance the load and let Ctrl-C through.
    """
    blocks = -(-queries // LANES)
    work = min(max(queries * cost // (32 * workers), 10**7), 10**10)
    return spans(blocks, work // (cost * LANES) + 1)


def unit_scale(h: float, *arrays: Floats) -> tuple[float, float]:
    """Return a power of two that brings all coordinates to at most 1, and `h` in that unit.

    Scaling by it is exact, and afterwards no square that matters overflows or vanishes.
    """
    size = max(magnitude(array.reshape(-1)) for array in arrays)
    if h < 1e-100 * size:
        raise ValueError(f"h must be at least 1e-100 of the largest coordinate, {size:g}, not {h}")
    scale = inverse_power(size)
    return scale, min(h * scale, 1e100)  # beyond that, every weight rounds to 1


def inverse_power(size: float) -> float:
    """A power of two near 1 / size."""
    return math.ldexp(1.0, -max(math.frexp(size)[1], -1000))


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
def fill_block(Q: Floats, rows: Integers, scale: float, block: Floats) -> None:
    """Put Q[rows] times `scale` into `block`. Spare lanes repeat the last query."""
    for lane in range(LANES):
        source = rows[min(lane, len(rows) - 1)]
        for a in range(Q.shape[1]):
            block[a * LANES + lane] = Q[source, a] * scale


@inlined
def squared_distances(
    X: Floats, d: int, start: int, stop: int, block: Floats, tile: Floats
) -> Vector:
    """Fill `tile` from the direct differences of X[start:stop, :d]; return each lane's smallest.

    The rows of `tile` are written four at a time.
    """
    width, last = X.shape[1], stop - 1
    least = simd.splat(math.inf, LANES)
    for j in range(start, stop, 4):
        j1, j2, j3 = min(j + 1, last), min(j + 2, last), min(j + 3, last)
        s0 = s1 = s2 = s3 = simd.splat(0.0, LANES)
        for a in range(d):
            q = row(block, a)
            t0, t1 = q - at(X, j * width + a), q - at(X, j1 * width + a)
            t2, t3 = q - at(X, j2 * width + a), q - at(X, j3 * width + a)
            s0, s1 = simd.fma(t0, t0, s0), simd.fma(t1, t1, s1)
            s2, s3 = simd.fma(t2, t2, s2), simd.fma(t3, t3, s3)
        put(tile, j - start, s0)
        put(tile, j - start + 1, s1)
        put(tile, j - start + 2, s2)
        put(tile, j - start + 3, s3)
        least = simd.minimum(least, simd.minimum(simd.minimum(s0, s1), simd.minimum(s2, s3)))
    return least


@inlined
def product(
    A: Floats, corner: int, down: int, across: int, tile: Floats, first: int, depth: int
) -> tuple[Vector, Vector, Vector, Vector]:
    """Rows r = 0..3 of Σ_k A[corner + r·down + k·across] · row(tile, first + k), k < depth."""
    s0 = s1 = s2 = s3 = simd.splat(0.0, LANES)
    for k in range(depth):
        b, offset = row(tile, first + k), corner + k * across
        s0 = simd.fma(b, at(A, offset), s0)
        s1 = simd.fma(b, at(A, offset + down), s1)
        s2 = simd.fma(b, at(A, offset + 2 * down), s2)
        s3 = simd.fma(b, at(A, offset + 3 * down), s3)
    return s0, s1, s2, s3


@kernel
def add_weighted(
    weights: Floats, Y: Floats, sources: Integers, out: Floats, targets: Integers, spare: Floats
) -> None:
    """out[targets[lane]] += Σ_j row(weights, j)[lane] · Y[sources[j]].

    `spare` is a tile with a row for each source.
    """
    depth, count, outputs = len(sources), len(targets), Y.shape[1]
    strips = outputs - outputs % LANES
    for column in range(0, strips, LANES):
        for j in range(depth):
            put(spare, j, simd.load(Y, sources[j] * outputs + column, LANES))
        for lane in range(0, count, 4):
            rows = product(weights, lane, 1, LANES, spare, 0, depth)
            for r in range(min(4, count - lane)):
                place = targets[lane + r] * outputs + column
                simd.store(out, place, simd.load(out, place, LANES) + rows[r])
    for column in range(strips, outputs):
        sums = simd.splat(0.0, LANES)
        for j in range(depth):
            sums = simd.fma(row(weights, j), at(Y, sources[j] * outputs + column), sums)
        put(spare, 0, sums)
        for lane in range(count):
            out[targets[lane], column] += at(spare, lane)
