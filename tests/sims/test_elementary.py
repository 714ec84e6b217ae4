import mpmath
import numba
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from coverhart.sims.native import simd
from coverhart.sims.native.elementary import LOWEST_POWER, cos_turns, exp2


@numba.njit
def evaluate(x, powers, cosines):
    for i in range(0, len(x), 4):
        simd.store(powers, i, exp2(simd.load(x, i, 4), -1.0))
        simd.store(cosines, i, cos_turns(simd.load(x, i, 4)))


def both(x):
    x = np.array(x, float)
    powers, cosines = np.empty((2, len(x)))
    evaluate(x, powers, cosines)
    return powers, cosines


def test_accuracy():
    x = np.concatenate([np.linspace(0, 2, 1001), np.geomspace(1e-20, -LOWEST_POWER, 999)])
    powers, cosines = both(x)
    assert_allclose(powers, 2**-x, rtol=1e-15)
    assert_allclose(cosines, [float(mpmath.cospi(2 * t)) for t in x], rtol=0, atol=1e-15)
    assert_array_equal(both(-x)[1], cosines)


def test_the_ends_of_the_exponential():
    powers, _ = both([0, 1, 1 - LOWEST_POWER, 1100, 2.0**52, 1e200, np.inf, np.nan])
    assert_array_equal(powers, [1, 0.5, 0, 0, 0, 0, 0, 0])
