"""The steps of a local fit that act on one tile: the points [start, start + count) of X.

`sums` is a tile that holds Σ w z (z, y)′ row by row, with z as in `localfit`.
"""

from coverhart.sims.inputs import Floats
from coverhart.sims.native import simd
from coverhart.sims.native.elementary import exp2
from coverhart.sims.native.jit import borrowing
from coverhart.sims.smoothing.tiles import LANES, add, item, put, row

GAUSSIAN, EPANECHNIKOV, BOX, _WEIGHED = range(4)

# So few queries do not pay for a whole block's exponentials.
_FEW = 8


@borrowing
def move_center(
    X: Floats, start: int, count: int, tile: Floats, nearest: Floats, center: Floats
) -> None:
    """Give each lane that has a nearer point in this tile that point as its center."""
    best, winner = row(nearest, 0), simd.splat(-1, LANES)
    for j in range(count):
        winner = simd.where(row(tile, j) < best, j, winner)
        best = simd.minimum(best, row(tile, j))
    lanes, width = simd.bits(winner >= 0), X.shape[1]
    while lanes:
        lane = simd.lowest_bit(lanes)
        lanes &= lanes - 1
        source = (start + simd.lane(winner, lane)) * width
        for a in range(width):
            center[a * LANES + lane] = item(X, source + a)


@borrowing
def weigh(
    y: Floats,
    start: int,
    count: int,
    shape: int,
    h: float,
    rate: float,
    nearest: Floats,
    lanes: int,
    terms: int,
    tile: Floats,
    sums: Floats,
) -> None:
    """Turn the first `lanes` of squared distances into weights, and add up Σ w and Σ w y."""
    if shape == GAUSSIAN and lanes <= _FEW < LANES:
        for j in range(count):
            excess = simd.load(tile, j * LANES, _FEW) - simd.load(nearest, 0, _FEW)
            simd.store(tile, j * LANES, exp2(excess, rate))
        shape = _WEIGHED
    shift = row(nearest, 0)
    mass = moment = simd.splat(0.0, LANES)
    for j in range(count):
        if shape == GAUSSIAN:
            w = exp2(row(tile, j) - shift, rate)
        elif shape == EPANECHNIKOV:
            w = simd.maximum(h * h - row(tile, j), 0.0) * (1 / (h * h))
        elif shape == BOX:
            w = simd.where(row(tile, j) <= h * h, simd.splat(1.0, LANES), 0.0)
        else:
            w = row(tile, j)
        put(tile, j, w)
        mass += w
        moment = simd.fma(w, item(y, start + j), moment)
    add(sums, 0, mass)
    add(sums, terms, moment)


@borrowing
def add_moments(
    X: Floats,
    y: Floats,
    start: int,
    count: int,
    center: Floats,
    tile: Floats,
    spare: Floats,
    sums: Floats,
) -> None:
    """Add to the upper triangle of Σ w z (z, y)′."""
    d, zero = X.shape[1], simd.splat(0.0, LANES)
    for a in range(d):
        ca, sa, saa, say = row(center, a), zero, zero, zero
        for j in range(count):
            t = item(X, (start + j) * d + a) - ca
            u = row(tile, j) * t
            put(spare, j, u)
            sa, saa, say = sa + u, simd.fma(u, t, saa), simd.fma(u, item(y, start + j), say)
        entries = (a + 1) * (d + 2) + 1
        add(sums, a + 1, sa)
        add(sums, entries + a, saa)
        add(sums, entries + d, say)
        for b in range(a + 1, d, 2):
            c = min(b + 1, d - 1)
            cb, cc, sab, sac = row(center, b), row(center, c), zero, zero
            for j in range(count):
                sab = simd.fma(row(spare, j), item(X, (start + j) * d + b) - cb, sab)
                sac = simd.fma(row(spare, j), item(X, (start + j) * d + c) - cc, sac)
            add(sums, entries + b, sab)
            add(sums, entries + c, sac if c > b else zero)


@borrowing
def equivalent_weights(
    X: Floats, start: int, count: int, center: Floats, g: Floats, terms: int, tile: Floats
) -> None:
    """Turn each weight w into w g·z, the share of its point's response in the fit."""
    for j in range(count):
        share, offset = row(g, 0), (start + j) * X.shape[1]
        for a in range(terms - 1):
            share = simd.fma(row(g, a + 1), item(X, offset + a) - row(center, a), share)
        put(tile, j, row(tile, j) * share)
