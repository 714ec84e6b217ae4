"""Compiled local constant and local linear fits, for one block of queries at a time.

With z = (1, x − c), a fit at q is g·Σ w z y, where g solves (Σ w z z′) g = (1, q − c). The center c
is the query's nearest point, which has the largest weight. That bounds the cancellation in the
solve however fast the weights fall, and makes a window of equal points exactly singular.
A local constant fit keeps only the first entry of z.
"""

import math

import numpy as np

from coverhart.sims import simd
from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.jit import inlined, kernel
from coverhart.sims.polynomials import LOWEST_POWER, exp2
from coverhart.sims.simd import Vector
from coverhart.sims.tiles import (
    COLUMNS,
    DEPTH,
    LANES,
    add,
    add_weighted,
    at,
    fill_block,
    new_tile,
    put,
    row,
    squared_distances,
)
from coverhart.sims.windows import next_step

GAUSSIAN, EPANECHNIKOV, BOX = range(3)
EMPTY, SINGULAR, REMOTE = range(3)

# The passes over a block's window.
_CENTER, _SUM, _APPLY = range(3)
# A fit whose columns are more nearly dependent than this would keep fewer than six digits.
_MAX_CONDITION = 1e10
# Gaussian weights are first cut off for fits in which no point can have more leverage than this.
_LEVERAGE = 1e6
# Beyond this power of two, rounding in a squared distance changes a weight by over 1e-6.
_REMOTE_POWER = -1e10


@kernel
def fit_blocks(
    X: Floats,
    boxes: Floats,
    order: Integers,
    y: Floats,
    Y: Floats,
    Q: Floats,
    query_order: Integers,
    homes: Integers,
    shape: int,
    terms: int,
    h: float,
    rate: float,
    size: float,
    out: Floats,
    troubles: Integers,
) -> None:
    """Fit the queries in `query_order` with `terms` coefficients, into rows of `out` that are 0.

    X and y are sorted by `order`. If Y, which is not, has several columns, they are fitted instead
    of y. No coordinate exceeds `size`. EMPTY, SINGULAR and REMOTE fits are counted in `troubles`.
    """
    n, d = X.shape
    block, center, g = new_tile(d), new_tile(d), new_tile(terms)
    sums, inverse = new_tile(terms * (terms + 1)), new_tile(terms * terms)
    tile, spare, nearest = new_tile(DEPTH), new_tile(DEPTH * COLUMNS // LANES), new_tile(1)
    zero = simd.splat(0.0, LANES)
    # The weights below 2^usual_power sum to less than rounding, even after leverage.
    usual_power = -53 - math.log2(n * (_LEVERAGE if terms > 1 else 1.0))
    for index in range(len(homes)):
        targets = query_order[index * LANES : (index + 1) * LANES]
        fill_block(Q, targets, block)
        put(nearest, 0, simd.splat(math.inf, LANES))
        stage, power, singular = _CENTER if terms > 1 else _SUM, usual_power, 0
        while True:
            if stage == _SUM:
                for entry in range(terms * (terms + 1)):
                    put(sums, entry, zero)
            step = np.int64(0)
            while True:
                reach = row(nearest, 0) + (0.0 if stage == _CENTER else power / rate)
                if shape != GAUSSIAN:
                    reach = simd.minimum(reach, h * h) if stage == _CENTER else zero + h * h
                step = next_step(boxes, block, reach, homes[index], step)
                start = (step ^ homes[index]) * DEPTH
                if start >= n:
                    break
                count = min(DEPTH, n - start)
                step += 1
                least = squared_distances(X, start, start + count, block, tile)
                closer = simd.bits(least < row(nearest, 0))
                if closer:
                    if stage == _CENTER:
                        _move_center(X, start, count, tile, nearest, center)
                    elif terms == 1 and shape == GAUSSIAN:
                        # Weights are relative to the nearest point so far, so they cannot vanish.
                        shrink = exp2(simd.maximum(row(nearest, 0) - least, 0.0), rate)
                        put(sums, 0, row(sums, 0) * shrink)
                        put(sums, 1, row(sums, 1) * shrink)
                    put(nearest, 0, simd.minimum(least, row(nearest, 0)))
                if stage == _CENTER or not simd.bits(least <= reach):
                    continue
                _weigh(y, start, count, shape, h, rate, row(nearest, 0), terms, tile, sums)
                if stage == _APPLY:
                    _equivalent_weights(X, start, count, center, g, terms, tile)
                    add_weighted(tile, Y, order[start : start + count], out, targets, spare)
                elif terms > 1:
                    _add_moments(X, y, start, count, center, tile, spare, sums)
            if stage == _CENTER:
                stage = _SUM
                continue
            if stage == _APPLY:
                break
            # The farthest that a point of weight 2^power can be from the center, squared.
            span = min(4 * (simd.largest(row(nearest, 0)) + power / rate), 4 * d * size * size)
            limit = 2.0 ** (-53 - power) / n if shape == GAUSSIAN else math.inf
            singular = _solve(sums, block, center, terms, span, limit, inverse, g)
            if singular and shape == GAUSSIAN and power == usual_power:
                power = LOWEST_POWER
                continue
            empty = simd.bits(row(sums, 0) == 0.0)
            used = (1 << len(targets)) - 1
            troubles[EMPTY] += simd.count_bits(empty & used)
            troubles[SINGULAR] += simd.count_bits(singular & ~empty & used)
            if shape == GAUSSIAN:
                remote = (row(nearest, 0) * rate < _REMOTE_POWER) & (row(sums, 0) > 1.0)
                troubles[REMOTE] += simd.count_bits(simd.bits(remote) & used)
            if Y.shape[1] == 1:
                fit = zero
                for a in range(terms):
                    fit = simd.fma(row(g, a), row(sums, a * (terms + 1) + terms), fit)
                put(spare, 0, fit)
                for lane in range(len(targets)):
                    out[targets[lane], 0] = at(spare, lane)
                break
            for lane in range(len(targets)):
                if empty >> lane & 1:
                    for column in range(Y.shape[1]):
                        out[targets[lane], column] = math.nan
            stage = _APPLY


@inlined
def _move_center(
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
            center[a * LANES + lane] = at(X, source + a)


@inlined
def _weigh(
    y: Floats,
    start: int,
    count: int,
    shape: int,
    h: float,
    rate: float,
    nearest: Vector,
    terms: int,
    tile: Floats,
    sums: Floats,
) -> None:
    """Turn a tile of squared distances into weights, and add up Σ w and Σ w y."""
    mass = moment = simd.splat(0.0, LANES)
    for j in range(count):
        if shape == GAUSSIAN:
            w = exp2(row(tile, j) - nearest, rate)
        elif shape == EPANECHNIKOV:
            w = simd.maximum(h * h - row(tile, j), 0.0) * (1 / (h * h))
        else:
            w = simd.where(row(tile, j) <= h * h, simd.splat(1.0, LANES), 0.0)
        put(tile, j, w)
        mass += w
        moment = simd.fma(w, at(y, start + j), moment)
    add(sums, 0, mass)
    add(sums, terms, moment)


@inlined
def _add_moments(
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
            t = at(X, (start + j) * d + a) - ca
            u = row(tile, j) * t
            put(spare, j, u)
            sa, saa, say = sa + u, simd.fma(u, t, saa), simd.fma(u, at(y, start + j), say)
        entries = (a + 1) * (d + 2) + 1
        add(sums, a + 1, sa)
        add(sums, entries + a, saa)
        add(sums, entries + d, say)
        for b in range(a + 1, d, 2):
            c = min(b + 1, d - 1)
            cb, cc, sab, sac = row(center, b), row(center, c), zero, zero
            for j in range(count):
                sab = simd.fma(row(spare, j), at(X, (start + j) * d + b) - cb, sab)
                sac = simd.fma(row(spare, j), at(X, (start + j) * d + c) - cc, sac)
            add(sums, entries + b, sab)
            add(sums, entries + c, sac if c > b else zero)


@kernel
def _solve(
    sums: Floats,
    block: Floats,
    center: Floats,
    terms: int,
    span: float,
    max_leverage: float,
    inverse: Floats,
    g: Floats,
) -> int:
    """Fill `g`, and return the lanes, as bits, that fell back to the local mean.

    S = Σ w z z′ is factored as L D L′, and `inverse` gets L⁻¹ below its diagonal and 1/D on it.
    A lane falls back if S is nearly singular once its diagonal is scaled to 1, or if z′S⁻¹z can
    exceed `max_leverage` within the squared distance `span` of the center.
    """
    stride, zero = terms + 1, simd.splat(0.0, LANES)
    mean = 1.0 / row(sums, 0)
    condition = leverage = zero
    put(g, 0, mean)
    put(inverse, 0, mean)
    for k in range(1, terms):
        # Row k of L⁻¹ makes column k orthogonal to the earlier columns.
        pivot = row(sums, k * stride + k)
        for a in range(k):
            put(inverse, k * terms + a, zero)
        for i in range(k):
            overlap = row(sums, i * stride + k)
            for a in range(i):
                overlap = simd.fma(row(inverse, i * terms + a), row(sums, a * stride + k), overlap)
            factor = zero - overlap * row(inverse, i * terms + i)
            pivot = simd.fma(factor, overlap, pivot)
            add(inverse, k * terms + i, factor)
            for a in range(i):
                add(inverse, k * terms + a, factor * row(inverse, i * terms + a))
        weight = 1.0 / simd.maximum(pivot, 0.0)
        put(inverse, k * terms + k, weight)
        target, size, length = row(block, k - 1) - row(center, k - 1), zero, zero
        for a in range(k):
            entry = row(inverse, k * terms + a)
            target += entry * (row(block, a - 1) - row(center, a - 1)) if a else entry
            size += entry * entry * row(sums, a * stride + a)
            length += entry * entry * (span if a else 1.0)
        condition += (size + row(sums, k * stride + k)) * weight
        leverage += (length + span) * weight
        put(g, k, target * weight)
        for a in range(k):
            add(g, a, row(inverse, k * terms + a) * row(g, k))
    sound = (condition < _MAX_CONDITION) & (leverage < max_leverage)
    for a in range(terms):
        put(g, a, simd.where(sound, row(g, a), zero if a else mean))
    lanes: int = simd.bits(sound) ^ (1 << LANES) - 1
    return lanes


@inlined
def _equivalent_weights(
    X: Floats, start: int, count: int, center: Floats, g: Floats, terms: int, tile: Floats
) -> None:
    """Turn each weight w into w g·z, the share of its point's response in the fit."""
    for j in range(count):
        share, offset = row(g, 0), (start + j) * X.shape[1]
        for a in range(terms - 1):
            share = simd.fma(row(g, a + 1), at(X, offset + a) - row(center, a), share)
        put(tile, j, row(tile, j) * share)
