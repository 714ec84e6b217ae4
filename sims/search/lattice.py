"""Round points to 16-bit integers, whose distances give a proven lower bound at little cost.

A coordinate becomes round(clamp((x - center) * scale)). Clamping can only bring points closer;
rounding moves a gap by at most 1; and an integer sum that overflows, read as unsigned, is smaller
than the true one. So in lattice units, whatever the center and scale,

    lattice distance <= scale * true distance + slack,    slack = d^(1/p).

On a torus each period maps to 2^16, so that integer overflow is the wrap-around. A poor center or
scale costs time and never exactness, so both come from a small sample.
"""

import math
from typing import NamedTuple

import numpy as np

from coverhart.sims.inputs import Floats
from coverhart.sims.native import simd
from coverhart.sims.native.jit import inlined, kernel, shared
from coverhart.sims.native.lowering import AVX512
from coverhart.sims.native.pointers import (
    Pointer,
    Rows,
    aligned,
    at,
    gather,
    gather_square,
    iota,
    magnitude,
    pair_products,
    read,
    spaced,
    variable,
    write,
)
from coverhart.sims.native.simd import Vector
from coverhart.sims.search.metric import EUCLIDEAN, MANHATTAN, MAXIMUM, Metric, add_gap, metric_of

# Points scored at once: for four queries, their sums fill half of the vector registers.
PANEL = 64 if AVX512 else 16
HALVES = 2 * PANEL
# Scores are stored with this added, so that signed comparisons order them as unsigned.
BIAS = -(2**31)
REACH = 2**14 - 1  # differences and doubles of coordinates still fit in 16 bits


class Lattice(NamedTuple):
    """Rounded points. One int32 holds two axes; a last row holds each point's squared norm."""

    panels: Rows  # (panels, pairs + 1, PANEL), from the first 64-byte boundary
    frame: Floats  # each axis's center, each axis's scale, then the bound's scale, slack and shift


@shared
def empty_lattice(n: int, d: int) -> Lattice:
    size = -(-n // PANEL) * ((d + 1) // 2 + 1) * PANEL
    return Lattice(np.empty(size + 16, np.int32), np.empty(2 * d + 3))


@kernel
def fit_frame(lattice: Lattice, X: Floats, Q: Floats, norm: int, period: Floats) -> None:
    """Choose the center, and a scale at which few points or queries (one or more) are clamped."""
    n, d = X.shape
    metric, points, frame = metric_of(norm, d, period), at(X, 0), at(lattice.frame, 0)
    shift = 0 if norm == MAXIMUM or (norm == EUCLIDEAN and not metric.wraps) else 1
    if metric.wraps:
        scale = 0.0
        for j in range(d):
            frame[j], frame[d + j] = 0.0, 2.0**16 / metric.period[j]
            scale = frame[d + j] if j == 0 else max(scale, frame[d + j])
        while norm == EUCLIDEAN and d >> (2 * shift) > 4:
            shift += 1
    else:
        sample = aligned(at(lattice.panels, 0), np.int32)
        write(sample, 0, spaced(n))
        write(sample, 16, spaced(len(Q)))
        widths, lengths = simd.splat(0.0, 16), simd.splat(0.0, 16)
        for j in range(d):
            values = gather(at(points, j), sample, d, 16)
            a, b, c = simd.lane(values, 2), simd.lane(values, 8), simd.lane(values, 13)
            frame[j] = max(min(a, b), min(max(a, b), c))
            asked = gather(at(Q, j), at(sample, 16), d, 16)
            offsets = simd.where(iota(16) & 3 == 3, asked, values) - frame[j]
            widths = simd.maximum(widths, simd.absolute(offsets))
            lengths = add_gap(metric, lengths, offsets)
        scale = REACH / (2.5 * _typical(widths))
        if norm == EUCLIDEAN:
            scale = min(scale, 2.0**16 / (2.5 * math.sqrt(_typical(lengths))))
        scale = min(scale, 1e300)
        for j in range(d):
            frame[d + j] = scale
    slack = math.sqrt(d) if norm == EUCLIDEAN else d if norm == MANHATTAN else 1.0
    # Shifting a difference rounds it once more. The margins cover float64 rounding many times over.
    frame[2 * d] = scale / (1 << shift) * (1 + 1e-6)
    frame[2 * d + 1] = slack * (1.501 if shift else 1.001)
    frame[2 * d + 2] = shift


@inlined
def _typical(sizes: Vector) -> float:
    """The second largest size, so that one outlier does not set the scale."""
    largest = simd.largest(sizes)
    second = simd.largest(simd.where(sizes < largest, sizes, 0.0))
    return float(second if second > 0 else largest)


@kernel
def round_points(lattice: Lattice, X: Floats, first: int, last: int, wraps: bool) -> None:
    """Fill in the panels for rows `first` (a multiple of PANEL) to `last`."""
    d, panels = X.shape[1], aligned(at(lattice.panels, 0), np.int32)
    for i in range(first, (last + PANEL - 1) & -PANEL, 8):
        target = at(panels, i // PANEL * ((d + 1) // 2 + 1) * PANEL + i % PANEL)
        round_rows(at(lattice.frame, 0), at(X, 0), d, i, last, wraps, target, variable(PANEL))


@inlined
def round_rows(
    frame: Pointer, X: Pointer, d: int, i: int, n: int, wraps: bool, target: Pointer, stride: int
) -> None:
    """Round rows i to i + 7 of n into `target`, with `stride` between pairs of axes."""
    rows = at(target, (d + 1) // 2 * stride)  # the norms' place is free until the end
    write(rows, 0, simd.minimum(iota(8) + i, n - 1))
    reach, whole = 2.0**17 if wraps else float(REACH), d & -8
    for j in range(0, whole, 8):
        columns = gather_square(at(X, j), rows, d)
        for a in range(0, 8, 2):
            low = _rounded(frame, d, columns[a], j + a, reach) & 0xFFFF
            high = _rounded(frame, d, columns[a + 1], j + a + 1, reach) << 16
            write(target, ((j + a) >> 1) * stride, low | high)
    for j in range(whole, d, 2):
        pair = _rounded(frame, d, gather(at(X, j), rows, d, 8), j, reach) & 0xFFFF
        if j + 1 < d:
            pair |= _rounded(frame, d, gather(at(X, j + 1), rows, d, 8), j + 1, reach) << 16
        write(target, (j >> 1) * stride, pair)
    norms = simd.splat(np.int32(0), 8)
    for j in range((d + 1) >> 1):
        halves = _pairs(read(target, j * stride, 8))
        norms += pair_products(halves, halves)
    write(rows, 0, norms)


@inlined
def _rounded(frame: Pointer, d: int, column: Vector, j: int, reach: float) -> Vector:
    scaled = (column - frame[j]) * frame[d + j]
    clamped = simd.maximum(simd.minimum(scaled, reach), -reach)
    # Adding 1.5 * 2^52 leaves the nearest integer in the low bits.
    return simd.convert(simd.reinterpret(clamped + 1.5 * 2.0**52, np.int64), np.int32)


@inlined
def score_panel(
    metric: Metric, shift: int, panel: Pointer, queries: Pointer, out: Pointer, gap: int
) -> None:
    """Write a panel's lattice powers, plus BIAS, for four queries, `gap` elements apart.

    The rounded queries have 8 elements between pairs of axes; for plain l2, they have been
    multiplied by -2.
    """
    pairs = (metric.d + 1) >> 1
    a = b = c = e = simd.splat(np.int32(BIAS), PANEL)
    if metric.norm == MAXIMUM:
        w = x = y = z = simd.splat(np.uint16(0), HALVES)
        for j in range(pairs):
            points, q = _pairs(read(panel, j * PANEL, PANEL)), at(queries, j * 8)
            w, x = _widest(w, points - _both(q[0])), _widest(x, points - _both(q[1]))
            y, z = _widest(y, points - _both(q[2])), _widest(z, points - _both(q[3]))
        a, b, c, e = a + _larger(w), b + _larger(x), c + _larger(y), e + _larger(z)
    elif shift:
        for j in range(pairs):
            points, q = _pairs(read(panel, j * PANEL, PANEL)), at(queries, j * 8)
            a += _summed(metric, points - _both(q[0]) >> shift)
            b += _summed(metric, points - _both(q[1]) >> shift)
            c += _summed(metric, points - _both(q[2]) >> shift)
            e += _summed(metric, points - _both(q[3]) >> shift)
    else:
        norms, q = read(panel, pairs * PANEL, PANEL), at(queries, pairs * 8)
        a, b, c, e = a + q[0] + norms, b + q[1] + norms, c + q[2] + norms, e + q[3] + norms
        for j in range(pairs):
            points, q = _pairs(read(panel, j * PANEL, PANEL)), at(queries, j * 8)
            a, b = a + pair_products(points, _both(q[0])), b + pair_products(points, _both(q[1]))
            c, e = c + pair_products(points, _both(q[2])), e + pair_products(points, _both(q[3]))
    write(out, 0, a)
    write(out, gap, b)
    write(out, 2 * gap, c)
    write(out, 3 * gap, e)


@inlined
def _pairs(words: Vector) -> Vector:
    return simd.reinterpret(words, np.int16)


@inlined
def _both(word: int) -> Vector:
    return simd.reinterpret(simd.splat(word, PANEL), np.int16)


@inlined
def _widest(widest: Vector, differences: Vector) -> Vector:
    return simd.maximum(widest, simd.reinterpret(magnitude(differences), np.uint16))


@inlined
def _larger(pairs: Vector) -> Vector:
    words = simd.reinterpret(pairs, np.uint32)
    return simd.reinterpret(simd.maximum(words >> 16, words & 0xFFFF), np.int32)


@inlined
def _summed(metric: Metric, differences: Vector) -> Vector:
    if metric.norm == EUCLIDEAN:
        return pair_products(differences, differences)
    return pair_products(magnitude(differences), simd.splat(np.int16(1), HALVES))
