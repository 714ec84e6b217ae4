import math

import naive_simulators as naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coverhart import sims
from coverhart.sims.experiments import replicates, scoring
from coverhart.sims.search.costs import estimate

seeds = st.integers(0, 999).map(np.random.default_rng)


def assert_same_mean(ours, theirs):
    error = math.sqrt(ours.var() / len(ours) + theirs.var() / len(theirs))
    assert abs(ours.mean() - theirs.mean()) < 4.5 * error


def sample_sets(problem, sets, size, seed):
    X, y = problem.sample(sets * size, seed=seed)
    return X.reshape(sets, size, -1), y.reshape(sets, size)


@given(seeds, st.integers(2, 5), st.sets(st.integers(1, 9), min_size=1))
def test_votes_match_the_twin(rng, classes, counts):
    ks, y = np.array(sorted(counts)), rng.integers(classes, size=(3, 12))
    rows, coins = rng.integers(12, size=(3, 4, ks[-1])), rng.random((3, 4))
    winners = np.empty((3, 4, len(ks)), np.int64)
    scoring.vote(rows, y, ks, classes, coins, winners)
    for s, q, column in np.ndindex(winners.shape):
        tied = naive.commonest(y[s, rows[s, q, : ks[column]]])
        assert winners[s, q, column] == tied[int(coins[s, q] * len(tied))]


@given(seeds, st.integers(2, 5))
def test_expected_losses_match_their_definitions(rng, classes):
    first, second = rng.dirichlet(np.ones(classes), (2, 3, 4))
    predictions, out = rng.integers(classes, size=(3, 4, 1)), np.empty((3, 1))
    scoring.expect_mistakes(predictions, first[..., 1:].copy(), out)
    np.testing.assert_allclose(out, (1 - np.take_along_axis(first, predictions, 2)).sum(axis=1))
    scoring.expect_disagreements(first[..., 1:].copy(), second[..., 1:].copy(), out)
    np.testing.assert_allclose(out[:, 0], (1 - (first * second).sum(axis=2)).sum(axis=1))


@pytest.mark.parametrize(
    ("problem", "n", "k", "p", "scales"),
    [
        (sims.Triangular(), 1, 1, None, None),
        (sims.TwoGaussians(3, 2, prior=0.2), 8, 2, None, None),
        (sims.TwoGaussians(2, 2), 8, 1, 1, [1, 8]),
        (sims.ConstantNoise(0.1, 3), 9, 1, None, None),
        (sims.GaussianMixture.random(0, classes=4), 12, 4, None, None),
        (sims.Checkerboard(2, 2, 0.05), 10, 1, None, None),
        (sims.CosineTorus(2, 0.5), 6, 3, 2, [5, 1]),
    ],
)
def test_knn_errors_match_the_twin(problem, n, k, p, scales):
    data = *sample_sets(problem, 8000, n, seed=1), *sample_sets(problem, 8000, 5, seed=2)
    metric = p or problem.p, np.array(scales or 1), problem.period is not None
    twin = naive.knn_errors(np.random.default_rng(0), *data, k, *metric)
    drawn, conditional = (
        sims.knn_errors(problem, n, k, 20_000, 5, p=p, scales=scales, labels=labels)
        for labels in ("drawn", "conditional")
    )
    assert_same_mean(drawn, twin)
    assert_same_mean(conditional, twin)
    assert conditional.var() < drawn.var()


def test_a_sequence_of_k_gives_a_column_for_each_in_the_order_given():
    errors = sims.knn_errors(sims.Triangular(), 20, [9, 1, 4, 9], 50, 30)
    np.testing.assert_array_equal(errors[:, 0], errors[:, 3])
    for column, k in enumerate([9, 1, 4]):
        np.testing.assert_array_equal(
            errors[:, column], sims.knn_errors(sims.Triangular(), 20, k, 50, 30)
        )


def test_the_pieces_of_a_set_share_its_training_points_and_not_its_test_points(monkeypatch):
    monkeypatch.setattr(replicates, "_PIECE_NUMBERS", 100)
    problem = sims.CustomProblem(lambda rng, size: rng.random(size), lambda x: x * 0 + 0.2)
    errors = sims.knn_errors(problem, 1, 1, 40, 1010)
    # With one training point, a set predicts one label everywhere.
    assert np.abs(np.abs(errors - 0.5) - 0.3).max() < 0.06
    assert errors.max() > 0.5 > errors.min()


@pytest.mark.parametrize("target", ["signal", "response"])
def test_squared_errors_match_the_twin(target):
    ours = sims.knn_squared_errors(10, 2, [10, 1, 3], 1.5, 0.5, 20_000, 4, target=target)
    for column, k in enumerate([10, 1, 3]):
        rng, noisy = np.random.default_rng(k), target == "response"
        twin = naive.knn_squared_errors(rng, 10, 2, k, 1.5, 0.5, 6000, 4, noisy)
        assert_same_mean(ours[:, column], twin)


@given(seeds, st.integers(1, 30) | st.integers(120, 300), st.integers(1, 20), st.booleans())
def test_least_squares_matches_the_twin(rng, n, d, repeats_a_column):
    X, y = rng.normal(3, 1, (n, d)), rng.choice([-1.0, 1.0], n)
    if repeats_a_column:
        X[:, -1] = 2 * X[:, 0]
    for ours, theirs in zip(sims.least_squares(X, y), naive.least_squares(X, y), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-8, atol=1e-9)


@pytest.mark.parametrize("unit", [2.0**-600, 2.0**-30, 1, 2.0**600])
def test_least_squares_ignores_units_offsets_and_constant_columns(unit):
    Z = np.random.default_rng(0).integers(100, size=(30, 2))
    y = Z @ [2, -3] + 5
    X = np.column_stack([Z[:, 0] * unit, Z[:, 1] + 1.7e9])
    np.testing.assert_allclose(sims.least_squares(X, y)[0], [2 / unit, -3], rtol=1e-12)
    w, b = sims.least_squares(np.column_stack([X, np.full(30, 0.1)]), y)
    np.testing.assert_allclose([*w, b], [2 / unit, -3, 0, 5 + 5.1e9], rtol=1e-12)


@pytest.mark.parametrize(("n", "balanced"), [(1, False), (3, False), (8, False), (8, True)])
def test_least_squares_errors_match_the_twin(n, balanced):
    problem = sims.TwoGaussians(3, 2, prior=0.2)
    X, y = sample_sets(problem, 2000, n, seed=1)
    if balanced:
        X, y = np.random.default_rng(0).normal(size=X.shape), np.resize([0, 1], y.shape)
        X[..., 0] += 2 * y - 1
    twin = naive.least_squares_errors(X, y, *sample_sets(problem, 2000, 40, seed=2))
    for labels in "drawn", "conditional":
        ours = sims.least_squares_errors(problem, n, 10_000, 10, balanced=balanced, labels=labels)
        assert_same_mean(ours, twin)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"problem": sims.Triangular}, "problem must be"),
        ({"n": 0}, "n .* must be"),
        ({"n": 10**9}, "n .* must be"),
        ({"k": 11}, "k must be"),
        ({"k": [1, 2.5]}, "k must be"),
        ({"k": []}, "k must hold"),
        ({"p": 3}, "p must be"),
        ({"scales": [1]}, "scales must be"),
        ({"scales": [1, 0]}, "scales must be"),
        ({"labels": "soft"}, "labels must be"),
        ({"test_points": 0}, "test_points must be"),
        ({"sets": 10**13}, "GB of memory"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        sims.knn_errors(**{"problem": sims.TwoGaussians(2, 1), "n": 10, **change})


@pytest.mark.parametrize(
    ("problem", "n", "message"),
    [
        (sims.ConstantNoise(0.1, 3), 10, "2 classes"),
        (sims.Triangular(), 9, "n must be even"),
        (sims.TwoGaussians(1, 1, prior=0), 10, "each class"),
    ],
)
def test_impossible_least_squares_experiments_are_refused(problem, n, message):
    with pytest.raises(ValueError, match=message):
        sims.least_squares_errors(problem, n, 5, 5, balanced=True)


def test_the_draws_do_not_depend_on_the_processors_vector_width(monkeypatch):
    errors = []
    for width in 1.0, 2.0:
        monkeypatch.setattr(estimate, "__defaults__", (width,))
        errors.append(sims.knn_errors(sims.TwoGaussians(20, 1.0), 1000, 1, 40, 2000))
    np.testing.assert_array_equal(*errors)
