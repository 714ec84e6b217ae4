"""Compiled local constant and local linear fits, for one block of queries at a time.

With z = (1, x − c), a fit at q is g·Σ w z y, where g solves (Σ w z z′) g = (1, q − c). The center c
is the query's nearest point, which has the largest weight. That bounds the cancellation in the
solve however fast the weights fall, and makes a window of equal points exactly singular.
A local constant fit keeps only the first entry of z.
"""

import math
from typing import NamedTuple

import numpy as np

from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.native import simd
from coverhart.sims.native.elementary import LOWEST_POWER, exp2
from coverhart.sims.native.jit import kernel
from coverhart.sims.native.pointers import variable
from coverhart.sims.smoothing.leafsums import add_leaf
from coverhart.sims.smoothing.localsolve import solve_moments
from coverhart.sims.smoothing.localsums import (
    GAUSSIAN,
    add_moments,
    equivalent_weights,
    move_center,
    weigh,
)
from coverhart.sims.smoothing.tiles import (
    DEPTH,
    LANES,
    SPARE_ROWS,
    add_weighted,
    fill_block,
    new_tile,
    put,
    row,
    squared_distances,
)
from coverhart.sims.smoothing.windows import next_step

EMPTY, SINGULAR, REMOTE = range(3)

# The passes over a block's window.
_CENTER, _SUM, _APPLY = np.arange(3)  # Numba would compile `_sweep` again for each literal
# Gaussian weights are first cut off for fits in which no point can have more leverage than this.
_LEVERAGE = 1e6
# Beyond this power of two, rounding in a squared distance changes a weight by over 1e-6.
_REMOTE_POWER = -1e10


class Job(NamedTuple):
    """What all the blocks of one call share. X, `boxes` and `order` come from `lay_out`."""

    X: Floats
    boxes: Floats
    order: Integers
    y: Floats  # the first output, in the order of X
    powers: Floats  # from `power_sums`, or empty
    Y: Floats  # as given; read only if there are several outputs
    Q: Floats
    out: Floats  # zero at first
    shape: int
    terms: int  # the length of z
    h: float
    rate: float
    size: float  # the largest coordinate


class _Tiles(NamedTuple):
    """The working state of one block."""

    block: Floats
    nearest: Floats  # squared distances to the nearest point so far
    center: Floats
    sums: Floats
    g: Floats
    weights: Floats
    spare: Floats


@kernel
def fit_blocks(job: Job, query_order: Integers, homes: Integers, troubles: Integers) -> None:
    """Fit the queries in `query_order`, and count their EMPTY, SINGULAR and REMOTE fits."""
    (n, d), terms, gaussian = job.X.shape, job.terms, job.shape == GAUSSIAN
    block, nearest, center, g = new_tile(d), new_tile(1), new_tile(d), new_tile(terms)
    sums, inverse = new_tile(terms * (terms + 1)), new_tile(terms * terms)
    spare = new_tile(SPARE_ROWS)
    tiles = _Tiles(block, nearest, center, sums, g, new_tile(DEPTH), spare)
    # The weights below 2^usual_power sum to less than rounding, even after leverage.
    usual_power = -53 - math.log2(n * (_LEVERAGE if terms > 1 else 1.0))
    for index in range(len(homes)):
        targets, home = query_order[index * LANES : (index + 1) * LANES], homes[index]
        used = (1 << len(targets)) - 1
        fill_block(job.Q, targets, block)
        put(nearest, 0, simd.splat(math.inf, LANES))
        if terms > 1 or (gaussian and len(job.powers)):
            _sweep(_CENTER, job, tiles, targets, home, 0.0)
        for power in usual_power, LOWEST_POWER:
            for entry in range(terms * (terms + 1)):
                put(sums, entry, simd.splat(0.0, LANES))
            _sweep(_SUM, job, tiles, targets, home, power)
            # The farthest that a point of weight 2^power can be from the center, squared.
            span = 4 * min(simd.largest(row(nearest, 0)) + power / job.rate, d * job.size**2)
            limit = 2.0 ** (-53 - power) / n if gaussian else math.inf
            singular = used & solve_moments(sums, block, center, terms, span, limit, inverse, g)
            if not (singular and gaussian):
                break
        empty = used & simd.bits(row(sums, 0) == 0.0)
        remote = simd.bits((row(nearest, 0) * job.rate < _REMOTE_POWER) & (row(sums, 0) > 1.0))
        troubles[EMPTY] += simd.count_bits(empty)
        troubles[SINGULAR] += simd.count_bits(singular & ~empty)
        troubles[REMOTE] += simd.count_bits(used & remote) if gaussian else 0
        if job.Y.shape[1] == 1:
            fit = simd.splat(0.0, LANES)
            for a in range(terms):
                fit = simd.fma(row(g, a), row(sums, a * (terms + 1) + terms), fit)
            for lane in range(len(targets)):
                job.out[targets[lane], 0] = simd.lane(fit, lane)
        else:
            _sweep(_APPLY, job, tiles, targets, home, power)
        for lane in range(len(targets)):
            for column in range(job.Y.shape[1] if empty >> lane & 1 else 0):
                job.out[targets[lane], column] = math.nan


@kernel
def _sweep(
    stage: np.integer, job: Job, tiles: _Tiles, targets: Integers, home: int, power: float
) -> None:
    """Make one pass over the leaves within reach of a block, down to Gaussian weights of 2^power.

    _CENTER finds the nearest points, _SUM fills `sums`, and _APPLY uses g to fit many outputs.
    """
    X, y, powers = job.X, job.y, job.powers
    shape, terms, h, rate = job.shape, job.terms, job.h, job.rate
    block, nearest, center, sums, g, tile, spare = tiles
    step = variable(0)
    while True:
        reach = row(nearest, 0) + power / rate
        if shape != GAUSSIAN:
            reach = simd.minimum(reach, h * h) if stage == _CENTER else simd.splat(h * h, LANES)
        step = next_step(job.boxes, block, reach, home, step)
        leaf, step = step ^ home, step + 1
        start, count = leaf * DEPTH, min(DEPTH, len(X) - leaf * DEPTH)
        if count <= 0:
            return
        whole = stage == _SUM and leaf < len(powers)
        if whole and add_leaf(powers, leaf, block, nearest, center, shape, h, rate, terms, sums):
            continue
        least = squared_distances(X, start, start + count, block, tile)
        if simd.bits(least < row(nearest, 0)):
            if stage == _CENTER:
                move_center(X, start, count, tile, nearest, center)
            elif terms == 1 and shape == GAUSSIAN:
                # Weights are relative to the nearest point so far, so they cannot vanish.
                shrink = exp2(simd.maximum(row(nearest, 0) - least, 0.0), rate)
                put(sums, 0, row(sums, 0) * shrink)
                put(sums, 1, row(sums, 1) * shrink)
            put(nearest, 0, simd.minimum(least, row(nearest, 0)))
        if stage == _CENTER or not simd.bits(least <= reach):
            continue
        weigh(y, start, count, shape, h, rate, nearest, len(targets), terms, tile, sums)
        if stage == _APPLY:
            equivalent_weights(X, start, count, center, g, terms, tile)
            add_weighted(tile, job.Y, job.order[start : start + count], job.out, targets, spare)
        elif terms > 1:
            add_moments(X, y, start, count, center, tile, spare, sums)
