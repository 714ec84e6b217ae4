"""Regression on the torus, linear smoothers and the RBF kernel."""

import math

import mpmath as mp
import numpy as np
import pytest

from coverhart import theory

KERNELS = ["gaussian", "epanechnikov", "box"]
PI, ROOT_PI = math.pi, math.sqrt(math.pi)
DESIGN = np.random.default_rng(0).uniform(size=30)


def close(value, rel=1e-10):
    return pytest.approx(value, rel=rel, abs=0)


@pytest.mark.parametrize(
    ("n", "d", "k"), [(1, 1, 1), (9, 2, 9), (50, 3, 7), (1e12, 1, 10**6), (1e12, 1000, 3)]
)
def test_torus_error_parts_against_high_precision(n, d, k):
    with mp.workdps(70):
        moments = [
            mp.rf(k + 1, j / mp.mpf(d)) / mp.rf(n + 1, j / mp.mpf(d)) for j in range(0, 80, 2)
        ]
        signed = [(-(mp.pi**2)) ** j * moment for j, moment in enumerate(moments)]
        mean = mp.fsum(m / mp.factorial(2 * j + 1) for j, m in enumerate(signed))
        square = mp.fsum(2 * 4**j * m / mp.factorial(2 * j + 2) for j, m in enumerate(signed))
        bias, design = float(2 * (1 - mean) ** 2), float(2 * (square - mean**2 + (1 - square) / k))
    assert theory.torus_knn_bias_squared(n, d, k, 2) == close(bias)
    assert theory.torus_knn_variance(n, d, k, 2, 0) == close(design)
    assert theory.torus_knn_mse(n, d, k, 2, 0.5) == close(bias + design + 0.25 / k)


@pytest.mark.parametrize(
    ("n", "d", "sigma"), [(1, 1, 1), (150, 1, 0.5), (150, 10, 0.5), (150, 300, 2), (60, 2, 0)]
)
def test_best_k_against_trying_all(n, d, sigma):
    errors = [theory.torus_knn_mse(n, d, k, 1, sigma) for k in range(1, n + 1)]
    assert theory.torus_best_k(n, d, 1, sigma) == 1 + np.argmin(errors)


def test_asymptotics_take_over_at_large_n():
    k = theory.torus_optimal_k(1e12, 2)
    # The neglected terms are smaller by about k / n, which is 5e-5.
    assert theory.torus_best_k(1e12, 2) == close(k, 1e-3)
    assert theory.torus_asymptotic_mse(1e12, 2, k) == close(
        theory.torus_knn_mse(1e12, 2, round(k)), 1e-3
    )


def test_points_tied_at_rank_k_share_the_weight():
    weights = theory.smoother_weights("knn", [2, 0, 1, 2, 9], 1, k=2)
    assert weights == pytest.approx([1 / 6, 1 / 6, 1 / 2, 1 / 6, 0])
    assert theory.smoother_variance("knn", 8, 0.3, k=8, sigma=2) == close(4 / 8)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("method", "degree"), [("nadaraya_watson", 0), ("local_linear", 1)])
def test_local_weights_against_weighted_least_squares(method, degree, kernel):
    x0, h = np.array([[0, 0.4, 1.05]]), 0.3
    weights = theory.smoother_weights(method, DESIGN, x0, h=h, kernel=kernel)
    assert weights.shape == (1, 3, 30)
    for x, row in zip(x0[0], weights[0], strict=True):
        u = (DESIGN - x) / h
        inside = 1.0 * (abs(u) <= 1)
        mass = {"gaussian": np.exp(-u * u / 2), "epanechnikov": (1 - u * u) * inside, "box": inside}
        root = np.sqrt(mass[kernel])
        fit = np.linalg.pinv(root[:, None] * np.vander(u, degree + 1, increasing=True)) * root
        assert row == pytest.approx(fit[0], abs=1e-12)


def test_box_window_includes_its_edge():
    weights = theory.smoother_weights("nadaraya_watson", [0, 1, 2], 0.5, h=0.5, kernel="box")
    assert weights.tolist() == [0.5, 0.5, 0]


def test_narrow_gaussian_windows_do_not_underflow():
    assert theory.smoother_weights("nadaraya_watson", [0, 1, 2], 3, h=0.02).tolist() == [0, 0, 1]
    line = theory.smoother_weights("local_linear", np.arange(5), 1.25, h=0.05)
    assert line == pytest.approx([0, 0.75, 0.25, 0, 0], abs=1e-14)


@pytest.mark.parametrize("method", ["knn", "nadaraya_watson", "local_linear", "kernel_ridge"])
@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1.7e9)])
def test_units_and_offsets_change_nothing(method, scale, offset):
    x = np.arange(5.0)
    plain = theory.smoother_weights(method, x, 0.25, k=2, h=1, lam=0.1)
    moved = theory.smoother_weights(
        method, scale * x + offset, scale * 0.25 + offset, k=2, h=scale, lam=0.1
    )
    assert moved == pytest.approx(plain, abs=1e-13)


def test_local_linear_has_no_bias_on_a_line():
    options = {"x0": [0, 0.5, 1], "h": 0.1, "design": DESIGN, "f": lambda x: 3 * x - 1}
    assert theory.smoother_bias("local_linear", **options) == pytest.approx([0, 0, 0], abs=1e-13)
    assert theory.smoother_bias("nadaraya_watson", **options)[0] > 0.1


def test_ridge_counts_each_distinct_point_when_they_are_far_apart():
    assert theory.kernel_ridge_dof(5, 1e-3, 0) == close(5)
    assert theory.kernel_ridge_dof(h=0.01, lam=1, design=[0, 0, 1]) == close(2 / 3 + 1 / 2)


@pytest.mark.parametrize(
    ("kernel", "method", "bias", "variance"),
    [
        ("gaussian", "nadaraya_watson", math.sqrt(2 / PI), 1 / ROOT_PI),
        ("epanechnikov", "nadaraya_watson", 3 / 8, 6 / 5),
        ("box", "nadaraya_watson", 1 / 2, 1),
        (
            "gaussian",
            "local_linear",
            (PI - 4) / (PI - 2),
            ROOT_PI * (PI + 1 - 8**0.5) / (PI - 2) ** 2,
        ),
        ("epanechnikov", "local_linear", -11 / 95, 56832 / 12635),
        ("box", "local_linear", -1 / 6, 4),
    ],
)
def test_boundary_constants(kernel, method, bias, variance):
    assert theory.boundary_constant(kernel, method, "bias") == close(bias)
    assert theory.boundary_constant(kernel, method, "variance") == close(variance)


@pytest.mark.parametrize("method", ["nadaraya_watson", "local_linear"])
@pytest.mark.parametrize(
    ("kernel", "bias", "variance"),
    [("gaussian", 1, 0.5 / ROOT_PI), ("epanechnikov", 1 / 5, 3 / 5), ("box", 1 / 3, 1 / 2)],
)
def test_interior_constants(method, kernel, bias, variance):
    assert theory.interior_constant(kernel, method, "bias") == close(bias)
    assert theory.interior_constant(kernel, method, "variance") == close(variance)


def test_kernel_and_feature_variance_near_and_far():
    assert theory.rbf_kernel([0, 2, 1e300], 2) == pytest.approx([1, math.exp(-0.5), 0])
    assert theory.rff_variance([0, 100], 1, 10) == pytest.approx([1 / 20, 1 / 10])
    assert theory.rff_variance(1e-10, 1, 10, "paired") == close(1e-41)
