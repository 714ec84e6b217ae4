"""With one feature, add a whole leaf of points to a local fit at once.

Across a leaf that is narrow beside the bandwidth, a query's weight is a polynomial Σ c_k δ^k in the
point's offset δ from the leaf's middle. Its weighted sums then follow from Σ δ^k and Σ y δ^k, which
all queries share. For a compact kernel the polynomial is exact inside the window. For the Gaussian
it is the Taylor series, taken until its remainder is below the rounding of each weight.
"""

import numpy as np

from coverhart.sims.inputs import Floats
from coverhart.sims.native import simd
from coverhart.sims.native.elementary import exp2
from coverhart.sims.native.jit import borrowing, kernel
from coverhart.sims.smoothing.localsums import EPANECHNIKOV, GAUSSIAN
from coverhart.sims.smoothing.tiles import DEPTH, LANES, add, item, row

# In bandwidths, let u be the query's distance from the middle and r the leaf's half-width. Up to
# k = 32, the Gaussian's term k is at most ((u + √32) r)^k / k! of the first. That is below 2⁻⁵³
# by then if (u + √32) r <= 3.9.
_DEGREE = 32
_MAX_BASE = 3.9


def power_sums(X: Floats, y: Floats, shape: int) -> Floats:
    """For each full leaf: its middle and half-width, then Σ δ^k and Σ y δ^k for each k.

    δ is in units of the half-width.
    """
    degree = _DEGREE if shape == GAUSSIAN else 2
    powers = np.empty((len(X) // DEPTH, degree + 4, 2))  # a slope needs two more powers
    _fill_power_sums(X, y, powers)
    return powers


@kernel
def _fill_power_sums(X: Floats, y: Floats, powers: Floats) -> None:
    for leaf in range(len(powers)):
        x, responses = simd.load(X, leaf * DEPTH, DEPTH), simd.load(y, leaf * DEPTH, DEPTH)
        middle = (simd.smallest(x) + simd.largest(x)) / 2
        half = simd.largest(simd.absolute(x - middle))
        powers[leaf, 0, 0], powers[leaf, 0, 1] = middle, half
        delta, power = (x - middle) / (half if half else 1.0), simd.splat(1.0, DEPTH)
        for k in range(1, powers.shape[1]):
            powers[leaf, k, 0] = simd.total(power)
            powers[leaf, k, 1] = simd.total(power * responses)
            power *= delta


@borrowing
def add_leaf(
    powers: Floats,
    leaf: int,
    block: Floats,
    nearest: Floats,
    center: Floats,
    shape: int,
    h: float,
    rate: float,
    terms: int,
    sums: Floats,
) -> bool:
    """Add the leaf to Σ w z (z, y)′ and return True, unless some query needs its points singly."""
    entry = leaf * powers.shape[1] * 2
    middle, half = item(powers, entry), item(powers, entry + 1)
    offset, zero, r = row(block, 0) - middle, simd.splat(0.0, LANES), half / h
    u = offset * (1 / h)
    farthest = simd.largest(simd.absolute(u))
    base = (farthest + _DEGREE**0.5) * r
    # Near its edge, the Epanechnikov polynomial would lose the small weights to cancellation.
    if base > _MAX_BASE if shape == GAUSSIAN else farthest + r > 0.99:
        return False
    if shape == GAUSSIAN:
        c = exp2(offset * offset - row(nearest, 0), rate)
        following = c * u * r
    elif shape == EPANECHNIKOV:
        c, following = 1.0 - u * u, u * (2 * r)
    else:
        c, following = zero + 1.0, zero
    s0 = s1 = s2 = t0 = t1 = zero
    bound = 1.0
    for k in range(powers.shape[1] - 3):
        entry += 2
        s0, t0 = simd.fma(c, item(powers, entry), s0), simd.fma(c, item(powers, entry + 1), t0)
        if terms > 1:
            s1, t1 = (
                simd.fma(c, item(powers, entry + 2), s1),
                simd.fma(c, item(powers, entry + 3), t1),
            )
            s2 = simd.fma(c, item(powers, entry + 4), s2)
        if shape == GAUSSIAN:
            bound *= base / (k + 1)
            if bound < 2.0**-53:
                break
            step = r / (k + 2)  # the recurrence of the Hermite polynomials
            c, following = following, simd.fma(following, u * step, c * (-r * step))
        else:
            c, following = following, zero - (r * r if shape == EPANECHNIKOV else 0.0)
    add(sums, 0, s0)
    add(sums, terms, t0)
    if terms > 1:
        shift = middle - row(center, 0)  # x − center = shift + half·δ
        first = shift * s0 + half * s1
        add(sums, 1, first)
        add(sums, 4, shift * first + half * (shift * s1 + half * s2))
        add(sums, 5, shift * t0 + half * t1)
    return True
