import naive_simulators as naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from coverhart import sims
from coverhart.sims import streams
from coverhart.sims.inputs import TooLargeError
from coverhart.sims.streams import LANES, open_stream, stream_key

any_stream = st.builds(open_stream, st.integers(0, 2**200).map(stream_key), st.integers(0, 2**63))

# Each is several chunks long.
SIMULATORS = {
    "normals": lambda **how: sims.normals(1_200_001, **how),
    "cube_hits": lambda **how: sims.cube_hits(0.5, 3, 5 * 10**7, **how),
    "cube_occupied": lambda **how: sims.cube_occupied(0.1, 3, 2000, 30_000, **how),
    "nested_steps": lambda **how: sims.nested_steps(0.1, 100, 2000, **how),
    "nn_distances": lambda **how: sims.nn_distances(100, 2, samples=150_001, **how),
    "kth_distances": lambda **how: sims.nn_distances(500, 9, 3, 2, "ball", 8000, **how),
    "contrasts": lambda **how: sims.distance_contrasts(100, 10, samples=9000, **how),
    "pair_distances": lambda **how: sims.pair_distances(100, 50_000, **how),
    "sample": lambda **how: sims.TwoGaussians(3, 1.0).sample(100_000, **how)[0],
    "knn_errors": lambda **how: sims.knn_errors(sims.Triangular(), 50, 2, 5000, 10, **how),
    "squared_errors": lambda **how: sims.knn_squared_errors(50, 2, 3, 1, 1, 3000, 5, **how),
    "least_squares": lambda **how: sims.least_squares_errors(sims.Radial(2), 9, 9000, 9, **how),
}


@given(any_stream, st.integers(0, 100))
def test_each_lane_is_numpys_sfc64(stream, size):
    steps = -(-size // LANES)
    expected = naive.words(stream, steps + 1).ravel()
    first, second = np.zeros(size + 1, np.uint64), np.empty(LANES, np.uint64)
    streams.fill_words(stream, first[:size])
    streams.fill_words(stream, second)
    assert first.tolist() == [*expected[:size], 0]
    assert second.tolist() == expected[-LANES:].tolist()


def test_known_answers():
    words = np.empty(1000, np.uint64)
    streams.fill_words(open_stream(stream_key(0), 0), words)
    known = [10048574663767257173, 12684055998588467733, 5293764560078389859]
    assert words[[0, 1, 999]].tolist() == known


@given(any_stream)
def test_uniforms_are_numpys(stream):
    expected = [np.random.Generator(lane).random(5) for lane in naive.lanes(stream)]
    assert (expected == streams.draw_uniforms(stream, 5, LANES).T).all()


@given(any_stream)
def test_normals_are_accurate(stream):
    expected = naive.box_muller(stream, 50)
    np.testing.assert_allclose(streams.draw_normals(stream, 50, 2, LANES), expected, rtol=1e-15)


def test_extreme_words_give_the_far_tail_and_no_uniform_of_one():
    stream = np.zeros((4, LANES), np.uint64)
    stream[0] = [0, 1, 2**20, 2**63, *(2**64 - 2**i for i in range(12))]
    assert streams.draw_uniforms(stream.copy(), LANES).max() == 1 - 2**-53
    expected = naive.box_muller(stream, 1)
    drawn = streams.draw_normals(stream, 1, 2, LANES)
    np.testing.assert_allclose(drawn, expected, rtol=1e-15)
    assert np.hypot(*drawn[0]).max() > 9.4


def test_normals_are_normal_and_independent():
    z = sims.normals((8000, 2 * LANES))
    assert stats.kstest(z.ravel(), "norm").pvalue > 1e-4
    for moment in z, z**2:
        assert np.abs(np.corrcoef(moment.T) - np.eye(2 * LANES)).max() < 5 / np.sqrt(len(z))


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (2, 3, 5)])
def test_normals_have_the_shape_asked_for(shape):
    assert sims.normals(shape).shape == shape


def test_keys_do_not_collide():
    numbers = [0, 1, 5, 256, 2**32, 5 * 2**32, 2**63]
    seeds = [*numbers, 2**64, 2**256, 2**20_000]
    states = [open_stream(stream_key(seed), chunk) for seed in seeds for chunk in numbers]
    assert np.unique(states).size == np.size(states)


def test_every_chunk_runs_once_on_its_own_stream():
    seen = {}

    def work(stream, start, stop):
        seen[int(stream[0, 0])] = start
        return stop - start

    assert streams.run_chunks(work, 10_001, 2, 0, 2) == 10_001
    assert sorted(seen.values()) == list(range(0, 10_001, 2))


@pytest.mark.parametrize("simulate", SIMULATORS.values(), ids=SIMULATORS)
def test_numbers_depend_on_the_seed_and_not_on_the_workers(simulate):
    first = simulate(seed=7, workers=1)
    assert np.array_equal(first, simulate(seed=7, workers=3))
    assert not np.array_equal(first, simulate(seed=8))
    rng = np.random.default_rng(1)
    drawn = simulate(seed=rng)
    assert np.array_equal(drawn, simulate(seed=np.random.default_rng(1)))
    assert not np.array_equal(drawn, simulate(seed=rng))


@pytest.mark.parametrize("seed", [-1, 0.5, None, "0", True])
def test_bad_seeds_are_refused(seed):
    with pytest.raises(ValueError, match="seed must be"):
        sims.normals(1, seed=seed)


def test_an_output_too_large_for_memory_is_refused():
    with pytest.raises(TooLargeError):
        sims.normals((10**7, 10**7))
