"""Elementary functions of float64 `simd` vectors. Numba's own are scalar library calls.

Each reduces its argument exactly. `exp2` and `cos_turns` then evaluate a Chebyshev interpolant from
`mpmath.chebyfit`, and the others a Taylor series whose first term left out is below 1e-16.
"""

import math

import numpy as np

from coverhart.sims.native import simd
from coverhart.sims.native.jit import inlined
from coverhart.sims.native.simd import Vector

# Smaller powers of two are returned as 0. This leaves room for products above the subnormal range.
LOWEST_POWER = -900.0

# Adding this rounds to a whole number, which is then found in the low bits.
_ROUNDER = 1.5 * 2.0**52
# Coefficients in the square of the argument, highest power first.
_TWICE_ATANH = tuple(2 / (2 * i + 1) for i in range(9, -1, -1))
_SINE = tuple((-1) ** i / math.factorial(2 * i + 1) for i in range(7, -1, -1))
_COSINE = tuple((-1) ** i / math.factorial(2 * i) for i in range(8, -1, -1))
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_LN_2 = math.log(2)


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


@inlined
def _polynomial(coefficients: tuple[float, ...], x: Vector) -> Vector:
    value = simd.fma(x, coefficients[0], coefficients[1])
    for i in range(2, len(coefficients)):
        value = simd.fma(value, x, coefficients[i])
    return value


@inlined
def log(x: Vector) -> Vector:
    """The natural logarithm of positive, finite numbers that are not subnormal."""
    # x = 2^exponent m with m in [√½, √2), and ln m = 2 atanh((m − 1)/(m + 1)).
    pattern = simd.reinterpret(x, np.int64)
    exponent = (pattern - _ROOT_HALF_BITS) >> 52
    m = simd.reinterpret(pattern - (exponent << 52), np.float64)
    s = (m - 1.0) / (m + 1.0)
    octaves = simd.convert(
        simd.convert(exponent, np.int32), np.float64
    )  # AVX2 cannot convert int64
    return simd.fma(octaves, _LN_2, s * _polynomial(_TWICE_ATANH, s * s))


@inlined
def cosine_and_sine(angle: Vector) -> tuple[Vector, Vector]:
    """Both functions of angles in [−π/4, π/4]."""
    square = angle * angle
    return _polynomial(_COSINE, square), angle * _polynomial(_SINE, square)
