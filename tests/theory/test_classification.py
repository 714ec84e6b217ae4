"""Votes, label noise, the triangular problem and the torus, against independent calculations."""

import math
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from scipy import integrate, special

from coverhart import theory


def close(value, rel=1e-10):
    return pytest.approx(float(value), rel=rel, abs=0)


def one_dimensional_risk(n, eta):
    """The 1-NN risk for X uniform on [0,1], as a double integral over query and neighbor."""

    def errors(t, x):
        mass = min(x + abs(x - t), 1) - max(x - abs(x - t), 0)
        return n * (1 - mass) ** (n - 1) * (eta(x) + eta(t) - 2 * eta(x) * eta(t))

    def at_query(x):
        return integrate.quad(errors, 0, 1, (x,), points=[x, 0.5, 2 * x % 1])[0]

    return integrate.quad(at_query, 0, 1, points=[0.25, 0.5, 0.75])[0]


@pytest.mark.parametrize("k", [1, 2, 3, 8, 15])
def test_vote_against_counting(k):
    q = Fraction(3, 10)
    chances = [math.comb(k, j) * q**j * (1 - q) ** (k - j) for j in range(k + 1)]
    wins = sum(chance * (1 + np.sign(2 * j - k)) / 2 for j, chance in enumerate(chances))
    assert theory.vote_probability(0.3, k) == close(wins)
    assert theory.vote_probability([0, 1], k).tolist() == [0, 1]


@pytest.mark.parametrize("classes", [2, 4, 10])
@pytest.mark.parametrize("share", [0, 1e-14, 0.4, 1])
def test_cover_hart_bound_is_attained_and_inverts(classes, share):
    bayes = share * (classes - 1) / classes
    upper = theory.cover_hart_upper(bayes, classes)
    assert upper == close(1 - (1 - Fraction(bayes)) ** 2 - Fraction(bayes) ** 2 / (classes - 1))
    assert theory.cover_hart_bayes_lower(upper, classes) == close(bayes)


@pytest.mark.parametrize("n", [1, 4])
def test_one_dimensional_risks_against_a_double_integral(n):
    assert theory.triangular_1nn_risk(n) == close(one_dimensional_risk(n, lambda x: x))
    step = one_dimensional_risk(n, lambda x: 0.8 if x > 0.5 else 0.2)
    assert theory.halfspace_1nn_risk(n, 0.2) == close(step)


@pytest.mark.parametrize("k", [1, 2, 7, 10])
def test_knn_limits_against_their_definition(k):
    def limit(eta):
        def error(x):
            return eta(x) + (1 - 2 * eta(x)) * theory.vote_probability(eta(x), k)

        return close(integrate.quad(error, 0, 1)[0])

    assert theory.triangular_knn_limit(k) == limit(lambda x: x)
    assert theory.torus_knn_limit(0.5, k) == limit(lambda x: 0.5 + 0.5 * math.cos(2 * math.pi * x))


def test_noise_at_its_ends():
    assert theory.noise_knn_limit(0, 5) == 0
    assert theory.noise_knn_limit(0.5, 5) == theory.halfspace_1nn_risk(9, 0.5) == 0.5
    assert theory.checkerboard_1nn_risk(9, 2, 4, 0.5) == 0.5
    assert theory.halfspace_1nn_risk(1e12, 0) == close(0.5 / (1e12 + 1))


@pytest.mark.parametrize(("d", "cells"), [(1, 2), (2, 6), (3, 4), (1000, 2)])
def test_one_training_point_cannot_learn_a_checkerboard(d, cells):
    assert theory.checkerboard_1nn_risk(1, d, cells, 0) == close(0.5)


def test_checkerboard_errs_only_beside_the_edges_at_large_n():
    assert theory.checkerboard_1nn_risk(1e12, 1, 6, 0) == close(3 / (1e12 + 1))


@pytest.mark.parametrize(("n", "d"), [(1, 1), (1, 1000), (30, 3), (1e12, 10), (1e12, 1000)])
def test_torus_1nn_against_high_precision(n, d):
    # The moments of Beta(2, n - 1) sum the series of sinc.
    with mp.workdps(40):
        moments = [mp.rf(2, j / mp.mpf(d)) / mp.rf(n + 1, j / mp.mpf(d)) for j in range(0, 60, 2)]
        terms = [(-(mp.pi**2)) ** j / mp.factorial(2 * j + 1) * m for j, m in enumerate(moments)]
        assert theory.torus_knn_risk(n, d, 1, 0.5) == close(0.5 - mp.fsum(terms) / 4, 1e-12)


@pytest.mark.parametrize(("n", "d", "k"), [(12, 3, 4), (5000, 2, 3001), (3000, 1, 2998)])
def test_torus_knn_against_adaptive_quadrature(n, d, k):
    c = 0.5 * np.cos(np.pi * (np.arange(k + 2) + 0.5) / (k + 2))  # Exact for this degree.

    def risk(z):
        s = np.sinc(special.betaincinv(k + 1, n - k, special.ndtr(z)) ** (1 / d))
        margin = 2 * special.betainc((k + 1) // 2, (k + 1) // 2, 0.5 + c * s) - 1
        return (0.5 - np.mean(c * margin)) * math.exp(-z * z / 2) / math.sqrt(2 * math.pi)

    assert theory.torus_knn_risk(n, d, k, 0.5) == close(integrate.quad(risk, -8, 8)[0])


def test_torus_ends_and_limits():
    assert theory.torus_knn_risk(9, 2, 9, 0.4) == close(0.5)
    assert theory.torus_knn_risk(9, 2, 3, 0) == 0.5
    assert theory.torus_knn_risk(1e12, 1, 15, 0.4) == close(theory.torus_knn_limit(0.4, 15))
    assert theory.torus_knn_limit(0.4, 10**12) == close(theory.torus_bayes_risk(0.4))
    excess = theory.torus_knn_risk(1e12, 4, 1, 0.4) - (0.5 - 0.4**2)
    # The next term of the expansion is n^(-1/2) times smaller.
    assert excess * 1e6 == close(theory.torus_rate_constant(4, 0.4), 1e-5)


def test_weighted_metrics_reduce_to_the_plain_one():
    plain = theory.torus_knn_risk(40, 3, 5, 0.4)
    assert theory.torus_weighted_risk(40, 5, 0.4, [7, 7, 7], 2, math.inf) == close(plain)
    line = theory.torus_knn_risk(40, 1, 5, 0.4)
    assert theory.torus_weighted_risk(40, 5, 0.4, [3], 0, 2) == close(line)
    assert theory.torus_weighted_risk(40, 5, 0.4, [1e-12, 1], 1, "inf") == close(line)
    assert theory.torus_weighted_risk(5, 5, 0.4, [1, 3], 1, "inf") == close(0.5)
