"""The exponential and the cosine on `simd` vectors. Numba's own are scalar library calls.

Each reduces its argument exactly and evaluates a Chebyshev interpolant, from `mpmath.chebyfit`.
"""

import numpy as np

from coverhart.sims import simd
from coverhart.sims.jit import inlined
from coverhart.sims.simd import Vector

# Smaller powers of two are returned as 0. This leaves room for products above the subnormal range.
LOWEST_POWER = -900.0

# Adding this rounds to a whole number, which is then found in the low bits.
_ROUNDER = 1.5 * 2.0**52


@inlined
def exp2(x: Vector, rate: float) -> Vector:
    """2^(x·rate) for x·rate <= 0, to a relative 1e-15. It is 0 for NaN and below LOWEST_POWER."""
    rounded = simd.fma(x, rate, _ROUNDER)
    negated = _ROUNDER - rounded
    f = simd.fma(x, rate, negated)
    s = f * f  # even and odd terms are summed apart, which halves the chain of dependent steps
    even = simd.fma(s, 7.070977866508138e-09, 1.3215451633221434e-06)
    odd = simd.fma(s, 1.0205905413765595e-07, 1.5252672924850737e-05)
    even, odd = simd.fma(even, s, 0.00015403530424776529), simd.fma(odd, s, 0.0013333558200794592)
    even, odd = simd.fma(even, s, 0.009618129107618665), simd.fma(odd, s, 0.05550410866465167)
    even, odd = simd.fma(even, s, 0.24022650695910075), simd.fma(odd, s, 0.6931471805599462)
    p = simd.fma(odd, f, simd.fma(even, s, 1.0))
    scaled = simd.reinterpret(p, np.int64) + (simd.reinterpret(rounded, np.int64) << 52)
    return simd.where(negated <= -LOWEST_POWER, simd.reinterpret(scaled, np.float64), 0.0)


@inlined
def cos_turns(t: Vector) -> Vector:
    """cos(2πt) for |t| < 2^51, to an absolute 1e-15."""
    u = 0.25 - simd.absolute(t - ((t + _ROUNDER) - _ROUNDER))  # the result is sin(2πu)
    s = u * u
    p = simd.fma(s, -0.6925067010720717, 3.817365633469135)
    p = simd.fma(p, s, -15.09450614073429)
    p = simd.fma(p, s, 42.05868995395094)
    p = simd.fma(p, s, -76.70585968962867)
    p = simd.fma(p, s, 81.60524927557977)
    p = simd.fma(p, s, -41.341702240398284)
    return simd.fma(p, s, 6.283185307179585) * u
