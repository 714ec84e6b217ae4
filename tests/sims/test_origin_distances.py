import math

import naive_simulators as naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from coverhart import sims
from coverhart.sims.geometry import origin
from coverhart.sims.geometry.screening import EDGE, describe
from coverhart.sims.streams import open_stream, stream_key

INF = math.inf
norms = st.sampled_from([1, 2, INF])


def assert_same_law(ours, theirs):
    assert stats.ks_2samp(ours, theirs, method="asymp").pvalue > 1e-5


def leading_parts(seed, blocks, d):
    """What the first words of a stream give: shape (blocks, 64 points, d)."""
    words = naive.words(open_stream(stream_key(seed), 0), blocks * d)
    return words.view(np.uint16).reshape(blocks, d, 64).swapaxes(1, 2).astype(float)


def assert_between_corners(distances, leads, k, p):
    """Every point lies in a known cell, which bounds the k-th distance on both sides."""
    low, high = (np.sort(np.linalg.norm(leads + side, p, axis=-1))[..., k - 1] for side in (0, 1))
    assert (low < distances * 2 * EDGE).all()
    assert (distances * 2 * EDGE < high).all()


@given(st.integers(0, 999), st.integers(2, 2000), st.integers(1, 40), norms, st.data())
def test_the_kth_distance_is_that_of_the_points_drawn(seed, n, d, p, data):
    k = data.draw(st.integers(2, n))
    leads = leading_parts(seed, -(-n // 64), d).reshape(-1, d)[:n]
    assert_between_corners(sims.nn_distances(n, d, k, p, samples=1, seed=seed), leads, k, p)


@given(st.integers(0, 999), st.integers(1, 90), st.integers(1, 20), norms, st.integers(1, 64))
def test_the_nearest_distances_are_those_of_the_points_drawn(seed, n, d, p, samples):
    leads = leading_parts(seed, n, d).swapaxes(0, 1)[:samples]
    assert_between_corners(sims.nn_distances(n, d, 1, p, samples=samples, seed=seed), leads, 1, p)


@given(st.integers(0, 999), st.sampled_from([1, 2, 7, 100, 3000]), st.sampled_from([1, 2]))
def test_the_slack_covers_missing_bits_and_rounding(seed, d, p):
    leads = np.random.default_rng(seed).integers(EDGE - 2 ** (seed % 17), EDGE, (50, d))
    keys = np.cumsum(leads.astype(np.float32) ** p, axis=1)[:, -1]
    above, below = ((leads + 1) ** p).sum(axis=1) - keys, keys - (leads**p).sum(axis=1)
    assert above.max() + below.max() <= describe(d, p, ball=False).slack


@pytest.mark.parametrize("region", ["cube", "ball"])
@pytest.mark.parametrize("p", [1, 2, INF])
@pytest.mark.parametrize(("n", "d"), [(1, 2), (5, 1), (70, 2), (9, 3), (3, 4), (2, 5)])
def test_distances_and_contrasts_match_the_twin(n, d, p, region):
    twin = naive.sorted_norms(np.random.default_rng(0), 3000, n, d, p, region)
    for k in {1, (n + 1) // 2, n}:
        assert_same_law(sims.nn_distances(n, d, k, p, region, 6000), twin[:, k - 1])
    if n > 1:
        ours = sims.distance_contrasts(n, d, p, region, 6000)
        assert_same_law(ours, twin[:, -1] / twin[:, 0] - 1)


@pytest.mark.parametrize(
    ("n", "d", "k", "p"),
    [
        (300_000, 1, 1, 2),  # the leading bits are all zero, so the trailing ones decide
        (300_000, 1, 7, 2),
        (4000, 1, 1, 2),
        (2000, 2, 1, 2),
        (30_000, 2, 1, 2),
        (20_000, 2, 20_000, 1),  # the answer lies in the doubtful layer at the surface
        (5000, 3, 200, 1),
        (5000, 31, 3, 2),
        (100, 1000, 1, 1),
        (300, 300, 1, INF),
        (4000, 300, 40, INF),
    ],
)
def test_large_samples_follow_the_law_of_order_statistics(n, d, k, p):
    samples = min(20_000, 3 * 10**8 // (d * (n + 400 * k))) + 100
    mass = sims.nn_distances(n, d, k, p, "ball", samples) ** d
    assert stats.kstest(mass, stats.beta(k, n - k + 1).cdf).pvalue > 1e-5


@pytest.mark.parametrize("ball", [False, True])
@pytest.mark.parametrize("k", [1, 4, 150])
def test_a_wide_slack_and_small_batches_change_nothing(k, ball):
    """They send most points down the paths that are otherwise rare."""
    space, out = describe(2, 2, ball), np.empty(4000)
    space = space._replace(slack=EDGE**2 / 4, finished=0.75 * EDGE**2 if ball else INF)
    twin = naive.sorted_norms(np.random.default_rng(1), 2000, 150, 2, 2, "ball" if ball else "cube")
    expected = (twin[:, k - 1] * EDGE * (1 if ball else 2)) ** 2
    origin.fill_kth_powers(open_stream(stream_key(0), 0), out, 150, k, space, 64)
    assert_same_law(out, expected)
    if k == 1:
        origin.fill_least_powers(open_stream(stream_key(0), 0), out, 150, space, 7)
        assert_same_law(out, expected)


def test_distances_keep_53_bits():
    for k in 1, 2:
        integers = (sims.nn_distances(2, 1, k, samples=4000) * 2**54).astype(np.int64)
        shares = (integers[:, None] >> np.arange(40) & 1).mean(axis=0)
        assert np.abs(shares - 0.5).max() < 0.04


def test_contrasts_of_several_batches_match_the_twin():
    twin = naive.sorted_norms(np.random.default_rng(0), 400, 2100, 3, 2, "cube")
    assert_same_law(sims.distance_contrasts(2100, 3, samples=2000), twin[:, -1] / twin[:, 0] - 1)


@given(st.integers(0, 999), st.integers(1, 30), st.integers(1, 70))
def test_pair_distances_are_those_of_the_points_drawn(seed, d, samples):
    u = (naive.words(open_stream(stream_key(seed), 0), 10 * d) >> 11).reshape(5, d, 2, -1) / 2**53
    expected = np.linalg.norm(u[:, :, 0] - u[:, :, 1], axis=1).ravel()[:samples]
    np.testing.assert_allclose(sims.pair_distances(d, samples, seed=seed), expected, rtol=1e-14)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n": 0}, "n .* must be"),
        ({"n": 10**9}, "n .* must be"),
        ({"d": 1.5}, "d must be"),
        ({"k": 11}, "k must be"),
        ({"p": 3}, "p must be"),
        ({"region": "sphere"}, "region must be"),
        ({"samples": 10**13}, "GB of memory"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        sims.nn_distances(**{"n": 10, "d": 2, **change})


def test_a_contrast_needs_two_points():
    with pytest.raises(ValueError, match="from 2"):
        sims.distance_contrasts(1, 2)
