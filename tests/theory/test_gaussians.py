"""Two Gaussian classes, against independent calculations."""

import math

import mpmath as mp
import numpy as np
import pytest
from scipy import special

from coverhart import theory
from coverhart.theory import lda


def close(value, rel=1e-10):
    return pytest.approx(float(value), rel=rel, abs=0)


def noncentral_1nn_risk(n, d, delta, radii):
    """The triple integral for equal priors, with SciPy's noncentral law and other rules."""
    x, x_weights = special.roots_hermitenorm(40)
    t, t_weights = special.roots_genlaguerre(10, (d - 3) / 2)
    q = radii[:, None, None] ** 2
    own, other = x[:, None] ** 2 + 2 * t, (x[:, None] - delta) ** 2 + 2 * t
    wrong = special.chndtr(q, d, other)
    density = (special.chndtr(q, d - 2, other) - wrong) / 2
    alone = np.exp((n - 1) * np.log1p(-(special.chndtr(q, d, own) + wrong) / 2))
    risk = np.trapezoid(n * alone * density * radii[:, None, None], radii, axis=0)
    return x_weights @ risk @ t_weights / x_weights.sum() / t_weights.sum()


@pytest.mark.parametrize(("delta", "prior"), [(0.01, 0.5), (1, 0.02), (12, 0.3)])
def test_1nn_limit_against_high_precision(delta, prior):
    def errors(z):
        one, zero = prior * mp.npdf(z, delta / 2), (1 - prior) * mp.npdf(z, -delta / 2)
        return 2 * one * zero / (one + zero)

    exact = mp.quad(errors, [-12, -6, -2, -0.5, 0, 0.5, 2, 6, 12])
    assert theory.gauss_knn_limit(delta, prior) == close(exact)


@pytest.mark.parametrize(("delta", "prior"), [(2, 0.5), (0.5, 0.2), (9, 0.9)])
def test_large_k_reaches_the_bayes_risk(delta, prior):
    bayes = theory.gauss_bayes_risk(delta, prior)
    assert theory.gauss_knn_limit(delta, prior, 10**12) == close(bayes)


def test_no_signal_one_class_and_no_overlap():
    assert theory.gauss_bayes_risk(0, 0.3) == 0.3
    assert theory.gauss_knn_limit(0, 0.3, 5) == close(theory.noise_knn_limit(0.3, 5))
    assert theory.gauss_bayes_risk(2, 1) == theory.gauss_knn_limit(2, 0) == 0
    assert theory.gauss_bayes_risk(1e200) == theory.gauss_knn_limit(1e200) == 0
    assert theory.gauss_1nn_risk(10, 2, 2, 1) == 0
    assert theory.lda_risk(5, 3, 0) == close(0.5)


@pytest.mark.parametrize(("n", "d"), [(1, 1), (1e5, 1), (1e5, 2), (1e5, 15), (1e12, 100)])
def test_1nn_without_signal_guesses_from_the_prior(n, d):
    assert theory.gauss_1nn_risk(n, d, 0, 0.3) == close(2 * 0.3 * 0.7)


@pytest.mark.parametrize("d", [1, 4, 1000])
def test_one_training_point_guesses_from_the_prior(d):
    assert theory.gauss_1nn_risk(1, d, 3, 0.3) == close(2 * 0.3 * 0.7)


def test_1nn_reaches_its_limit():
    assert theory.gauss_1nn_risk(1e12, 1, 3, 0.3) == close(theory.gauss_knn_limit(3, 0.3))


def test_1nn_at_large_n_and_d_against_noncentral_laws():
    exact = noncentral_1nn_risk(1e5, 100, 2, np.arange(4, 17, 0.04))
    assert theory.gauss_1nn_risk(1e5, 100, 2) == close(exact, 1e-9)


@pytest.mark.parametrize(("m", "d"), [(2, 1), (2, 2), (4, 3), (8, 10)])
def test_lda_against_fitted_rules(m, d):
    rng, sets, delta = np.random.default_rng(0), 10_000, 2.0
    y = np.repeat([-1.0, 1.0], m)
    X = np.concatenate([rng.normal(size=(sets, 2 * m, d)), np.ones((sets, 2 * m, 1))], axis=2)
    X[:, :, 0] += y * delta / 2
    fit = np.linalg.solve(X.mT @ X, (y @ X)[..., None])[..., 0]
    scores = fit[:, :1] * delta / 2 + fit[:, -1:] * [-1, 1]
    risks = special.ndtr(-scores / np.linalg.norm(fit[:, :-1], axis=1)[:, None]).mean(axis=1)
    assert abs(theory.lda_risk(m, d, delta) - risks.mean()) < 4.5 * risks.std() / math.sqrt(sets)


@pytest.mark.parametrize(("m", "d", "delta"), [(501, 1000, 2), (2000, 1000, 5), (3, 4, 20)])
def test_lda_quadrature_has_converged(m, d, delta, monkeypatch):
    risk = theory.lda_risk(m, d, delta)
    monkeypatch.setattr(lda, "_NODES", 110)
    assert risk == close(theory.lda_risk(m, d, delta))


def test_lda_reaches_the_bayes_risk():
    assert theory.lda_risk(1e15, 1000, 2) == close(theory.gauss_bayes_risk(2))


def test_the_best_linear_rule_has_the_bayes_risk():
    covariance, mean = np.array([[2, 1, 0], [1, 3, 1], [0, 1, 1]]), np.array([1.0, -2.0, 0.5])
    w = np.linalg.solve(covariance, mean)
    b = math.log(0.3 / 0.7) - w @ mean / 2
    risk = theory.linear_rule_risk(w, b, np.zeros(3), mean, covariance, prior=0.3)
    assert risk == close(theory.gauss_bayes_risk(math.sqrt(w @ mean), 0.3))
    assert theory.linear_rule_risk(0, 1, -1, 1, prior=0.3) == close(0.7)
