"""The logarithm, sine and cosine of float64 `simd` vectors, as the random streams need them.

Each is a Taylor series, on a range where the first term left out is smaller than 1e-16.
"""

import math

import numpy as np

from coverhart.sims.jit import inlined
from coverhart.sims.simd import Vector, convert, fma, reinterpret

# Coefficients in the square of the argument, highest power first.
_TWICE_ATANH = tuple(2 / (2 * i + 1) for i in range(9, -1, -1))
_SINE = tuple((-1) ** i / math.factorial(2 * i + 1) for i in range(7, -1, -1))
_COSINE = tuple((-1) ** i / math.factorial(2 * i) for i in range(8, -1, -1))
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_LN_2 = math.log(2)


@inlined
def _polynomial(coefficients: tuple[float, ...], x: Vector) -> Vector:
    value = fma(x, coefficients[0], coefficients[1])
    for i in range(2, len(coefficients)):
        value = fma(value, x, coefficients[i])
    return value


@inlined
def log(x: Vector) -> Vector:
    """The natural logarithm of positive, finite numbers that are not subnormal."""
    # x = 2^exponent m with m in [√½, √2), and ln m = 2 atanh((m − 1)/(m + 1)).
    pattern = reinterpret(x, np.int64)
    exponent = (pattern - _ROOT_HALF_BITS) >> 52
    m = reinterpret(pattern - (exponent << 52), np.float64)
    s = (m - 1.0) / (m + 1.0)
    octaves = convert(convert(exponent, np.int32), np.float64)  # AVX2 cannot convert int64
    return fma(octaves, _LN_2, s * _polynomial(_TWICE_ATANH, s * s))


@inlined
def cosine_and_sine(angle: Vector) -> tuple[Vector, Vector]:
    """Both functions of angles in [−π/4, π/4]."""
    square = angle * angle
    return _polynomial(_COSINE, square), angle * _polynomial(_SINE, square)
