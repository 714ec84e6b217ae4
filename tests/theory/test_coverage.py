"""Covering the cube, against exact fractions and high precision."""

import math
from fractions import Fraction

import mpmath as mp
import pytest

from coverhart import theory


@pytest.mark.parametrize(
    ("r", "d", "n"), [(0.97, 1000, 1e12), (0.5, 1000, 1e12), (0.1, 400, 10**400), (0.999, 1, 1)]
)
def test_hit_probability_at_extremes(r, d, n):
    with mp.workdps(50):
        exact = -mp.expm1(n * mp.log1p(-(mp.mpf(r) ** d)))
    assert theory.cube_hit_probability(r, d, n) == pytest.approx(float(exact), rel=1e-11, abs=0)


@pytest.mark.parametrize("r", [0.25, 0.3, 0.5, 0.75])
@pytest.mark.parametrize("c", [0.25, 0.3, 37 / 64, 0.875, 0.99])
@pytest.mark.parametrize("d", [1, 2, 3])
def test_samples_needed_is_the_smallest_that_suffices(r, d, c):
    n, miss = theory.cube_samples_needed(r, d, c), 1 - Fraction(r) ** d
    assert miss**n <= 1 - Fraction(c) < miss ** (n - 1)


def test_large_sample_sizes_keep_their_digits():
    with mp.workdps(80):
        small, large = (mp.log1p(-0.95) / mp.log1p(-(mp.mpf(0.1) ** d)) for d in (30, 1000))
        assert theory.cube_samples_needed(0.1, 30, 0.95) == int(mp.ceil(small))
        assert abs(theory.cube_samples_needed(0.1, 1000, 0.95) / large - 1) < 1e-40
        assert theory.cube_log10_samples(0.1, 1000, 0.95) == pytest.approx(
            float(mp.log10(large)), rel=1e-14
        )


@pytest.mark.parametrize("r", [0, 1])
def test_empty_and_whole_cube(r):
    assert theory.cube_fraction(r, 7) == theory.cube_edge(r, 7) == r
    assert theory.cube_hit_probability(r, 7, 1e12) == r


def test_one_point_hits_the_whole_cube():
    assert theory.cube_samples_needed(1, 5, 0.999) == 1
    assert theory.cube_log10_samples(1, 5, 0.999) == -math.inf
