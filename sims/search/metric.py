"""The one definition of distance, shared by every search method and by the tree's bounds.

Kernels compare *powers*: the distance itself for l1 and l∞, its square for l2. Axes are added from
first to last with no fused multiply-add. Each step is monotone in floating point, so a bound
built from smaller gaps can never exceed a power that it bounds.
"""

import math
from typing import NamedTuple

import numpy as np

from coverhart.sims.inputs import Floats
from coverhart.sims.native import simd
from coverhart.sims.native.jit import inlined
from coverhart.sims.native.pointers import Pointer, at, gather, gather_square
from coverhart.sims.native.simd import Vector

MAXIMUM, MANHATTAN, EUCLIDEAN = 0, 1, 2
NO_PERIOD = np.empty(0)


class Metric(NamedTuple):
    """A metric as compiled helpers take it. Kernels take `norm` and `period`, empty if none."""

    norm: int
    d: int
    wraps: bool
    period: Pointer


def norm_code(p: float, d: int) -> int:
    """The code for l_p. On a line all norms agree, and l1 has no square to overflow."""
    return MANHATTAN if d == 1 else MAXIMUM if p == math.inf else int(p)


@inlined
def metric_of(norm: int, d: int, period: Floats) -> Metric:
    return Metric(norm, d, period.size > 0, at(period, 0))


@inlined
def add_gap(metric: Metric, power: Vector, gap: Vector) -> Vector:
    """Extend `power` by one axis."""
    if metric.norm == EUCLIDEAN:
        return power + gap * gap
    if metric.norm == MANHATTAN:
        return power + simd.absolute(gap)
    return simd.maximum(simd.absolute(gap), power)


@inlined
def add_axis(metric: Metric, power: Vector, difference: Vector, axis: int) -> Vector:
    """Extend `power` by a difference of coordinates, the shorter way around on a torus."""
    if metric.wraps:
        gap = simd.absolute(difference)
        difference = simd.minimum(gap, metric.period[axis] - gap)
    return add_gap(metric, power, difference)


@inlined
def add_interval(metric: Metric, power: Vector, low: Vector, high: Vector, axis: int) -> Vector:
    """Extend `power` by the least gap of any difference from `low` to `high`."""
    gap = simd.maximum(low, simd.minimum(high, 0.0))
    if metric.wraps:
        around = metric.period[axis] - simd.maximum(high, 0.0 - low)
        gap = simd.minimum(simd.absolute(gap), around)
    return add_gap(metric, power, gap)


@inlined
def row_powers(metric: Metric, X: Pointer, rows: Pointer, query: Pointer) -> Vector:
    """The powers from `query` to eight rows of X."""
    power, whole = simd.splat(0.0, 8), metric.d & -8
    for j in range(0, whole, 8):
        columns = gather_square(at(X, j), rows, metric.d)
        for i in range(8):
            power = add_axis(metric, power, columns[i] - query[j + i], j + i)
    for j in range(whole, metric.d):
        power = add_axis(metric, power, gather(at(X, j), rows, metric.d, 8) - query[j], j)
    return power
