"""Neighbor distances in the cube and the ball, against exact fractions and high precision."""

import math
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest

from coverhart import theory

NORMS = [1, 2, math.inf]


@pytest.fixture(autouse=True)
def high_precision():
    with mp.workdps(40):
        yield


def close(value, rel=1e-10):
    return pytest.approx(float(value), rel=rel, abs=0)


def at_least(k, n, q):
    """P(Binomial(n, q) >= k), summed from whichever end is shorter."""
    n, q = int(n), mp.mpf(q)
    if k > n / 2 + 1:
        return 1 - at_least(n - k + 1, n, 1 - q)
    return 1 - mp.fsum(mp.binomial(n, j) * q**j * (1 - q) ** (n - j) for j in range(k))


def log_l1_cdf(r, d):
    s = 2 * Fraction(r)
    total = sum((-1) ** j * math.comb(d, j) * (s - j) ** d for j in range(math.floor(s) + 1))
    cdf = total / math.factorial(d)
    if cdf > 0.5:
        return mp.log1p(-mp.mpf((1 - cdf).numerator) / (1 - cdf).denominator)
    return mp.log(mp.mpf(cdf.numerator) / cdf.denominator)


def log_l2_cdf(r, d):
    """The Fourier series of the law on [0, d], a different route from either one in the source."""
    s = 4 * mp.mpf(r) ** 2
    total = mp.mpf(1) / 2 + (s - mp.mpf(d) / 3) / (2 * d)
    for m in range(1, 400):
        t = mp.pi * m / d
        root = mp.sqrt(-1j * t)
        transform = (mp.sqrt(mp.pi) / 2 * mp.erf(root) / root) ** d
        total -= (transform * mp.expj(-t * s)).imag / (mp.pi * m)
    return mp.log(total)


@pytest.mark.parametrize("d", [2, 7, 12, 13, 40, 1000])
@pytest.mark.parametrize("share", [1 / 64, 5 / 16, 1 / 2, 9 / 16])
def test_l1_volume_against_exact_fractions(d, share):
    r = share * d / 2
    assert theory.cube_log_cdf(r, d, 1) == close(log_l1_cdf(r, d), 1e-11)


@pytest.mark.parametrize(("r", "d"), [(4.5, 10), (5.5, 13), (15, 40)])
def test_l1_upper_tail_keeps_its_digits(r, d):
    assert theory.cube_log_cdf(r, d, 1) == close(log_l1_cdf(r, d))


@pytest.mark.parametrize(("r", "d"), [(1.2, 12), (0.9, 13), (2.0, 30), (7.9, 1000), (9.9, 1000)])
def test_l2_volume_against_a_fourier_series(r, d):
    assert theory.cube_log_cdf(r, d) == close(log_l2_cdf(r, d))


@pytest.mark.parametrize("r", [0.5000001, 0.55, 0.65, 0.707])
def test_l2_volume_in_a_square(r):
    x = mp.mpf(r)
    area = mp.pi * x**2 - 4 * (x**2 * mp.acos(0.5 / x) - mp.sqrt(x**2 - 0.25) / 2)
    assert theory.cube_log_cdf(r, 2) == close(mp.log(area))


@pytest.mark.parametrize("d", [3, 5, 9, 12, 13])
def test_l2_volume_gives_the_moments_of_the_squared_distance(d):
    # Between whole values of s = 4r^2 the law is smooth in the root of the fractional part.
    nodes, weights = np.polynomial.legendre.leggauss(30)
    root = (nodes + 1) / 2
    s = np.arange(d)[:, None] + root**2
    beyond = -np.expm1(theory.cube_log_cdf(np.sqrt(s) / 2, d)) * root * weights
    mean, square = beyond.sum() / 4, (beyond * s).sum() / 8
    assert mean == close(theory.squared_distance_mean(d, "center"))
    assert square - mean**2 == close(theory.squared_distance_variance(d, "centre"))


@pytest.mark.parametrize("d", [5, 8, 12])
def test_corner_series_meets_the_inversion(d):
    inner, outer = theory.cube_log_cdf(np.sqrt(d - 0.5 + np.array([-1e-13, 1e-13])) / 2, d)
    assert inner < 0
    assert inner == close(outer)


@pytest.mark.parametrize("p", NORMS)
@pytest.mark.parametrize("d", [1, 2, 12, 13, 1000])
def test_a_grid_rises_to_one_and_matches_scalar_calls(d, p):
    r = np.linspace(0, 0.51 * d ** (1 / p), 2500)
    log_cdf = theory.cube_log_cdf(r, d, p)
    assert (log_cdf[0], log_cdf[-1]) == (-math.inf, 0)
    assert (np.diff(log_cdf) >= 0).all()
    for i in range(1, r.size, 277):
        assert theory.cube_log_cdf(r[i], d, p) == close(log_cdf[i])


def test_shapes_follow_the_radius():
    assert type(theory.cube_knn_cdf(1, 5, 20)) is float
    assert theory.cube_knn_cdf([[0.1, 0.6, 2]], 5, 3).shape == (1, 3)
    assert theory.cube_knn_cdf([], 5, 20).shape == (0,)
    assert theory.ball_knn_cdf([0, 1, 2], 5, 3).tolist() == [0, 1, 1]


@pytest.mark.parametrize("p", NORMS)
@pytest.mark.parametrize("d", [1, 3, 12, 20, 1000])
@pytest.mark.parametrize(("n", "k"), [(1, 1), (7, 7), (1e12, 1), (1e12, 30)])
def test_half_the_mass_lies_within_the_median(n, k, d, p):
    mass = mp.exp(theory.cube_log_cdf(theory.cube_knn_median(n, d, k, p), d, p))
    assert at_least(k, n, mass) == close(0.5, 1e-9)


def test_median_of_the_farthest_of_very_many():
    r = theory.cube_knn_median(1e12, 40, 10**12, p=1)
    assert 1e12 * log_l1_cdf(r, 40) == close(-math.log(2), 1e-9)


@pytest.mark.parametrize("n", [60, 1e6, 2e9, 1e12])
@pytest.mark.parametrize("k", [1, 2, 5, 50])
def test_ball_against_high_precision(n, k):
    d = 1000
    median = theory.ball_knn_median(n, d, k)
    assert at_least(k, n, mp.mpf(median) ** d) == close(0.5)
    for r in (median * 0.9995, median * 1.0001):
        assert theory.ball_knn_cdf(r, n, d, k) == close(at_least(k, n, mp.mpf(r) ** d))
    power = mp.mpf(1) / d
    assert theory.ball_knn_mean(n, d, k) == close(mp.rf(k, power) / mp.rf(n + 1, power))


@pytest.mark.parametrize("k", [1, 2, 15])
@pytest.mark.parametrize(("r", "d"), [(0.4, 1), (0.3, 5), (0.6, 30), (0.98, 1000)])
def test_samples_for_median_is_the_smallest_that_suffices(r, d, k):
    ball = theory.ball_samples_for_median(r, d, k), mp.mpf(r) ** d
    cube = theory.cube_samples_for_median(r / 2, d, k, "inf"), mp.mpf(r) ** d
    for n, mass in (ball, cube):
        assert at_least(k, n, mass) >= 0.5
        assert n == k or at_least(k, n - 1, mass) < 0.5


@pytest.mark.parametrize("k", [1, 2, 3, 10, 500])
def test_samples_for_median_at_ties_and_ends(k):
    assert theory.ball_samples_for_median(0.5, 1, k) == 2 * k - 1
    assert theory.cube_samples_for_median(0.25, 1, k) == 2 * k - 1
    assert theory.ball_samples_for_median(1, 9, k) == theory.cube_samples_for_median(2, 9, k) == k


def test_samples_for_median_beyond_the_range_of_floats():
    n = theory.cube_samples_for_median(0.5, 1000)
    inscribed = mp.pi**500 / mp.factorial(500) / mp.mpf(2) ** 1000
    assert n * inscribed == close(math.log(2))
    assert theory.cube_log10_samples_for_median(0.5, 1000) == close(math.log10(n))


def test_ball_approximation_holds_only_inside_the_cube():
    assert theory.cube_ball_approx_cdf(0.45, 500, 10) == theory.cube_knn_cdf(0.45, 500, 10)
    r = theory.cube_ball_approx_median(1000, 100)
    assert theory.cube_ball_approx_cdf(r, 1000, 100) == close(0.5)
    assert theory.cube_knn_cdf(r, 1000, 100) < 0.02


def test_contrast_of_one_and_two_points():
    assert theory.ball_contrast_median(1, 3) == 0
    assert theory.ball_contrast_median(2, 1) == close(1)


def test_a_random_pair_is_twice_as_far_apart_in_square():
    assert theory.squared_distance_mean(9) == close(
        9 * mp.quad(lambda t: 2 * (1 - t) * t**2, [0, 1])
    )


@pytest.mark.parametrize(("n", "k"), [(1e7, 2e6), (1e12, 3e11), (1e12, 8e11)])
def test_median_of_a_middle_rank_among_very_many(n, k):
    # The CDF is so steep here that this pins the median to 14 digits.
    median = theory.ball_knn_median(n, 1, k)
    assert theory.ball_knn_cdf(median, n, 1, k) == close(0.5, 1e-8)
