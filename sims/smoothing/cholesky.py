"""Factor an RBF Gram matrix as K + λI = U′U, and solve with it.

LAPACK's threads are a setting of the whole process, and they change its rounding. This version
gives the same bits on any number of workers, whatever other threads are doing. It also stores only
the triangle, and makes each part of K just before it is needed.

U is a row of panels. Panel p is a tile of the columns from p·LANES, down to the end of their
diagonal square. The size is rounded up to whole panels with rows of the identity.
"""

import itertools
import math
import threading

import numpy as np

from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.native import simd
from coverhart.sims.native.elementary import exp2
from coverhart.sims.native.jit import borrowing, kernel
from coverhart.sims.native.pointers import variable
from coverhart.sims.smoothing.tiles import (
    DEPTH,
    LANES,
    fill_block,
    item,
    new_tile,
    product,
    put,
    row,
    squared_distances,
)
from coverhart.sims.threads import map_chunks

# Panels that one worker factors together, so that each earlier panel is read once for them all.
_GROUP = 256 // LANES
# Smaller matrices are done before a thread has started.
_THREADED = 700


def factor(X: Floats, rate: float, lam: float, workers: int) -> Floats:
    """Return U for K = 2^(rate·r²). If K + λI is not positive definite, it holds NaN or inf."""
    n = len(X)
    panels = -(-n // LANES)
    U = new_tile(LANES * panels * (panels + 1) // 2)
    if n < _THREADED:
        workers = 1
    groups = _groups(panels, workers)
    finished = [threading.Event() for _ in groups] if workers > 1 else []

    def run(index: int) -> None:
        first, stop = groups[index]
        try:
            _fill_panels(X, np.arange(first * LANES, min(stop * LANES, n)), rate, lam, U)
            done = 0
            # Only the last rows need the groups that other workers have in hand.
            for earlier in range(max(index - workers, 0), index if finished else 0):
                finished[earlier].wait()
                _factor_rows(U, first, stop, done, groups[earlier][1])
                done = groups[earlier][1]
            _factor_rows(U, first, stop, done, stop)
        finally:
            if finished:
                finished[index].set()

    map_chunks(run, range(len(groups)), workers)
    return U


def _groups(panels: int, workers: int) -> list[tuple[int, int]]:
    """Cut the panels into groups, which shrink toward the end so that the workers end together."""
    starts = [0]
    while (left := panels - starts[-1]) > 0:
        size = left if workers == 1 else left // (2 * workers) + 1
        starts.append(starts[-1] + min(size, _GROUP))
    return list(itertools.pairwise(starts))


@kernel
def kernel_rows(X: Floats, stop: int, block: Floats, rate: float, tile: Floats) -> None:
    """Fill `tile` with the kernel between X[:stop] and the queries in `block`."""
    for first in range(0, stop, DEPTH):
        part, last = tile[first * LANES :], min(first + DEPTH, stop)
        squared_distances(X, first, last, block, part)
        for j in range(last - first):
            put(part, j, exp2(row(part, j), rate))


@borrowing
def _top(panel: int) -> int:
    """The row of U, seen as one long tile, at which a panel starts."""
    return LANES * panel * (panel + 1) // 2


@kernel
def _fill_panels(X: Floats, columns: Integers, rate: float, lam: float, U: Floats) -> None:
    n, block = len(X), new_tile(X.shape[1])
    for offset in range(0, len(columns), LANES):
        first = columns[offset]
        fill_block(X, columns[offset : offset + LANES], block)
        for lane in range(n - first, LANES):
            block[lane] = math.inf  # a padding column is far from every point
        panel, height = U[_top(first // LANES) * LANES :], min(first + LANES, n)
        kernel_rows(X, height, block, rate, panel)
        for j in range(height, first + LANES):
            put(panel, j, simd.splat(0.0, LANES))
        for lane in range(LANES):
            panel[(first + lane) * LANES + lane] = 1 + lam


@borrowing
def _subtract(
    U: Floats, corner: int, down: int, across: int, T: Floats, first: int, depth: int, target: int
) -> None:
    """Subtract `product` from the four rows of T that start at `target`."""
    s0, s1, s2, s3 = product(U, corner, down, across, T, first, depth)
    put(T, target, row(T, target) - s0)
    put(T, target + 1, row(T, target + 1) - s1)
    put(T, target + 2, row(T, target + 2) - s2)
    put(T, target + 3, row(T, target + 3) - s3)


@kernel
def _forward(U: Floats, square: int, T: Floats, top: int, diagonal: int) -> None:
    """One step of solving U′Z = T in place, for the LANES rows beside a diagonal square of U.

    T's panel starts at the row `top`. If it is the square's own, the pivots are found on the way.
    """
    source, first = _top(square) * LANES, square * LANES
    for k in range(0, first, DEPTH):
        depth = min(DEPTH, first - k)
        for r in range(0, LANES, 4):
            _subtract(U, source + k * LANES + r, 1, LANES, T, top + k, depth, top + first + r)
    source, top = source + first * LANES, top + first
    for r in range(LANES):
        if r % 4 == 0:
            _subtract(U, source + r, 1, LANES, T, top, r, top + r)
        z = row(T, top + r)
        for k in range(r - r % 4, r):
            z = simd.fma(row(T, top + k), -item(U, source + k * LANES + r), z)
        pivot = math.sqrt(simd.lane(z, r)) if diagonal else item(U, source + r * LANES + r)
        put(T, top + r, z * (1 / pivot))


@kernel
def _factor_rows(U: Floats, first: int, stop: int, start_square: int, stop_square: int) -> None:
    """Finish the panels in [first, stop) beside the given squares; the rows above are done."""
    for square in range(start_square, stop_square):
        for panel in range(max(first, square), stop):
            _forward(U, square, U, _top(panel), int(panel == square))


@kernel
def solve(U: Floats, T: Floats) -> None:
    """Replace the tile T, of as many rows as U has, by (U′U)⁻¹ T."""
    squares = len(T) // LANES**2
    for square in range(squares):
        _forward(U, square, T, variable(0), variable(0))
    for square in range(squares - 1, -1, -1):
        source, first = _top(square) * LANES, square * LANES
        for r in range(LANES - 1, -1, -1):
            z, entries = row(T, first + r), source + (first + r) * LANES
            for k in range(LANES - 1, r, -1):
                z = simd.fma(row(T, first + k), -item(U, entries + k), z)
            put(T, first + r, z * (1 / item(U, entries + r)))
        for r in range(0, first, 4):
            _subtract(U, source + r * LANES, LANES, 1, T, first, LANES, r)
