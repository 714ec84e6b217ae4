"""Brute force for the single nearest neighbor in small sets, with a query in each vector lane."""

import math

import numpy as np

from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.native import simd
from coverhart.sims.native.jit import inlined, kernel
from coverhart.sims.native.pointers import Pointer, aligned, at, gather, iota, read, write
from coverhart.sims.native.simd import Vector
from coverhart.sims.search.metric import EUCLIDEAN, Metric, add_axis, metric_of


@kernel
def scan_sets(
    sets: int,
    X: Floats,
    Q: Floats,
    norm: int,
    period: Floats,
    distances: Floats,
    rows: Integers,
    scratch: Floats,
) -> None:
    """Search X (sets * n, d) for Q (sets * m, d), set by set. `scratch` has 8d + 16 elements."""
    n, m, d = len(X) // sets, len(Q) // sets, X.shape[1]
    metric, columns = metric_of(norm, d, period), aligned(at(scratch, 0), np.float64)
    members = aligned(at(columns, 8 * d), np.int32)
    for s in range(sets):
        for i in range(0, m, 8):
            write(members, 0, simd.minimum(iota(8) + i, m - 1))
            for j in range(d):
                write(columns, 8 * j, gather(at(Q, s * m * d + j), members, d, 8))
            # Two squares can share a root. Only then are roots taken point by point.
            for rooted in (False, True):
                best, beaten, row = _scan(metric, at(X, s * n * d), n, columns, rooted)
                if rooted or norm != EUCLIDEAN:
                    break
                best = simd.sqrt(best)
                if not simd.bits(best == simd.sqrt(beaten)):
                    break
            if s * m + i + 8 <= sets * m:  # any extra lanes are overwritten by the next set
                write(at(distances, 0), s * m + i, best)
                write(at(rows, 0), s * m + i, row)
            else:
                for j in range(min(8, m - i)):
                    at(distances, s * m + i)[j] = simd.lane(best, j)
                    at(rows, s * m + i)[j] = simd.lane(row, j)


@inlined
def _scan(
    metric: Metric, X: Pointer, n: int, columns: Pointer, rooted: bool
) -> tuple[Vector, Vector, Vector]:
    """Return the least power, the one that it displaced, and the first row that attains it."""
    d = metric.d
    best, beaten, row = simd.splat(math.inf, 8), simd.splat(math.inf, 8), simd.splat(np.int64(0), 8)
    for i in range(0, n, 4):
        w, x = at(X, i * d), at(X, min(i + 1, n - 1) * d)
        y, z = at(X, min(i + 2, n - 1) * d), at(X, min(i + 3, n - 1) * d)
        a = b = c = e = simd.splat(0.0, 8)
        for j in range(d):
            q = read(columns, 8 * j, 8)
            a, b = add_axis(metric, a, q - w[j], j), add_axis(metric, b, q - x[j], j)
            c, e = add_axis(metric, c, q - y[j], j), add_axis(metric, e, q - z[j], j)
        if rooted:
            a, b, c, e = simd.sqrt(a), simd.sqrt(b), simd.sqrt(c), simd.sqrt(e)
        best, beaten, row = _keep(best, beaten, row, a, i)
        best, beaten, row = _keep(best, beaten, row, b, i + 1)
        best, beaten, row = _keep(best, beaten, row, c, i + 2)
        best, beaten, row = _keep(best, beaten, row, e, i + 3)
    return best, beaten, row


@inlined
def _keep(
    best: Vector, beaten: Vector, row: Vector, power: Vector, i: int
) -> tuple[Vector, Vector, Vector]:
    better = power < best
    return simd.minimum(power, best), simd.where(better, best, beaten), simd.where(better, i, row)
