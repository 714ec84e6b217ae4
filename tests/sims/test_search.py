"""Exact search against its naive twin, on every method, and on inputs known to cause trouble."""

import itertools
import math
import os
import subprocess
import sys
import tracemalloc

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from coverhart import sims
from coverhart.sims.search import engine, exact
from coverhart.sims.search.costs import estimate
from coverhart.sims.search.metric import NO_PERIOD, norm_code
from coverhart.sims.search.sweep import sweep_points, sweep_scratch

NORMS = [1, 2, math.inf]
KINDS = ["uniform", "grid", "tenths", "copies", "heavy tails", "sorted", "two scales"]


@pytest.fixture(params=["tree", "brute", "auto"])
def nearest(request):
    return lambda *args, **options: sims.nearest(*args, method=request.param, **options)


def draw(kind, rng, n, d):
    """Points in [0, 1), which suit a torus too."""
    uniform = rng.random((n, d))
    return {
        "uniform": uniform,
        "grid": np.floor(uniform * 4) / 4,
        "tenths": np.floor(uniform * 10) / 10,
        "copies": uniform[rng.integers(min(n, 7), size=n)],
        "heavy tails": np.minimum(1e-6 / uniform**2, 0.99),
        "sorted": np.sort(uniform, axis=0),
        "two scales": np.where(rng.random((n, 1)) < 0.05, uniform, 0.5 + uniform * 1e-9),
    }[kind]


def assert_same(found, expected):
    assert_array_equal(found[1], expected[1], strict=True)
    assert_array_equal(found[0], expected[0], strict=True)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("p", NORMS)
def test_every_method_equals_the_naive_search(kind, p):
    rng = np.random.default_rng([KINDS.index(kind), NORMS.index(p)])
    for n, d in (2, 1), (33, 2), (513, 3), (1100, 1), (2300, 5), (300, 21), (130, 70):
        X, Q = np.split(draw(kind, rng, n + 37, d), [n])
        for period in None, 1.0, 1 + np.arange(d):
            for queries in (Q, None) if n < 400 else (Q,):
                expected = naive.nearest(X, queries, n - 1, p, period)
                for k in {1, *np.minimum([2, 6, 15, 150], n - 1).tolist()}:
                    for method in engine.METHODS:
                        found = sims.nearest(X, queries, k, p, period=period, method=method)
                        assert_same(found, [part[:, :k] for part in expected])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("p", NORMS)
def test_a_sweep_equals_the_naive_search_and_stays_in_its_scratch(kind, p):
    rng = np.random.default_rng([KINDS.index(kind), NORMS.index(p)])
    for n, d, m in (2, 1, 2), (40, 8, 40), (5000, 1, 3), (1100, 19, 1), (70, 300, 2):
        X, Q = np.split(draw(kind, rng, n + m, d), [n])
        for k, period in itertools.product({1, min(15, n - 1), n - 1}, (None, np.ones(d))):
            found, own = (np.empty((m, k)), np.empty((m, k), np.int64)), m == n
            size = sweep_scratch(m, k + 1).size
            memory = np.full(size + 200, np.nan)
            metric = norm_code(p, d), NO_PERIOD if period is None else period
            assert sweep_points(X, X if own else Q, *metric, own, True, *found, memory[:size])
            assert_same(found, naive.nearest(X, None if own else Q, k, p, period))
            assert np.isnan(memory[size:]).all()


def test_a_sweep_needs_no_more_scratch_for_many_queries():
    assert sweep_scratch(10**6, 3).size == sweep_scratch(100, 3).size < 2**14


@pytest.mark.parametrize("p", NORMS)
def test_one_query_meets_the_same_checks_as_many(p):
    X, Q = np.split(np.random.default_rng(0).normal(size=(5001, 9)), [5000])
    for scale in 1e-200, 1e200:
        assert_array_equal(
            sims.nearest(X * scale, Q * scale, 3, p)[1], naive.nearest(X, Q, 3, p)[1]
        )
    X[-1, -1] = math.nan
    with pytest.raises(ValueError, match="row 4999 holds nan"):
        sims.nearest(X, Q, 3, p)


@given(st.data(), st.sampled_from(NORMS), st.booleans())
def test_any_small_input_equals_the_naive_search(data, p, leave_out):
    n, d = data.draw(st.integers(2, 80)), data.draw(st.integers(1, 4))
    numbers = st.integers(-3, 3).map(float) | st.floats(-(2.0**60), 2.0**60, width=32)
    X = data.draw(arrays(float, (n, d), elements=numbers))
    Q = None if leave_out else data.draw(arrays(float, (3, d), elements=numbers))
    k = data.draw(st.integers(1, n - leave_out))
    for method in engine.METHODS:
        assert_same(sims.nearest(X, Q, k, p, method=method), naive.nearest(X, Q, k, p))


@pytest.mark.parametrize(("n", "d", "k"), [(3000, 2, 3000), (40_000, 6, 100), (9000, 300, 3)])
def test_long_lists_deep_trees_and_long_rows(nearest, n, d, k):
    X, Q = np.split(np.random.default_rng(0).normal(size=(n + 9, d)), [n])
    Q[0] *= 1000  # far outside the range that the screen resolves
    assert_same(nearest(X, Q, k), naive.nearest(X, Q, k))


@pytest.mark.parametrize("p", NORMS)
@pytest.mark.parametrize("period", [None, 1.0])
def test_the_screen_keeps_winners_that_rounding_puts_last(p, period):
    """On a thin shell around the query, the order of the integer distances is all rounding."""
    rng = np.random.default_rng(10)
    for d in [2, 3] * 25:
        Q, steps = 0.4 + rng.random((1, d)) / 5, rng.normal(size=(300, d))
        radii = 0.3 + 1e-9 * rng.random((300, 1))
        X = Q + radii * steps / np.linalg.norm(steps, p, axis=1, keepdims=True)
        found = sims.nearest(X, Q, 20, p, period=period, method="brute")
        assert_same(found, naive.nearest(X, Q, 20, p, period))


@pytest.mark.parametrize("p", NORMS)
def test_sets_equal_the_naive_search_on_each_method(p):
    rng, used = np.random.default_rng(1), set()
    for n, m, d, k in (
        (1, 1, 1, 1),
        (7, 11, 2, 1),
        (50, 20, 1, 50),
        (3000, 300, 1, 1),
        (700, 200, 2, 15),
        (900, 50, 20, 1),
        (900, 2, 20, 15),
    ):
        for period in None, np.ones(d):
            X, Q = np.floor(rng.random((3, n, d)) * 50) / 50, rng.random((3, m, d))
            expected = [naive.nearest(x, q, k, p, period)[1] for x, q in zip(X, Q, strict=True)]
            assert_array_equal(exact.nearest_in_sets(X, Q, k, p, period), expected)
        costs = estimate(n, m, d, k, norm_code(p, d), NO_PERIOD)
        used.add(np.argmin([costs.sweep, costs.scan, costs.screen, costs.build + costs.descend]))
    assert len(used) == 4


def test_the_portable_form_of_the_screens_product(tmp_path):
    script = """
import numba, numpy as np
from coverhart.sims.native.pointers import at, pair_products, read, write
@numba.njit
def products(a, b, out):
    write(at(out, 0), 0, pair_products(read(at(a, 0), 0, 32), read(at(b, 0), 0, 32)))
a, b = np.random.default_rng(0).integers(-2**15, 2**15, (2, 32), np.int16)
products(a, b, out := np.empty(16, np.int32))
assert (out == (a.astype(int) * b).reshape(16, 2).sum(axis=1)).all()
"""
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=os.environ | generic, check=True)


@pytest.mark.parametrize("method", ["tree", "brute"])
def test_kernels_stay_inside_their_buffers_and_ignore_what_was_there(method, monkeypatch):
    rng, fences, empty = np.random.default_rng(9), [], np.empty

    def fenced(shape, dtype=float):
        """Like np.empty, but filled with NaNs, off alignment, and with a fence on either side."""
        start = 1024 + 8 * rng.integers(8)
        memory = np.full(empty(shape, dtype).nbytes + start + 1024, 255, np.uint8)
        fences.extend([memory[start - 1024 : start], memory[-1024:]])
        return memory[start:-1024].view(dtype).reshape(shape)

    for n, d in (2, 1), (31, 1), (65, 2), (513, 3), (8200, 4), (200, 201):
        for kind, k in itertools.product(["uniform", "tenths", "two scales"], [1, 5, 40, 199]):
            arguments = draw(kind, rng, n, d), draw(kind, rng, 13, d), min(k, n), math.inf
            expected = sims.nearest(*arguments, method=method)
            with monkeypatch.context() as patch:
                patch.setattr(np, "empty", fenced)
                assert_same(sims.nearest(*arguments, method=method), expected)
    assert (np.concatenate(fences) == 255).all()


def test_workers_change_nothing(nearest):
    X = np.random.default_rng(2).integers(300, size=(70_000, 2))
    assert_same(nearest(X, X[:900], 4, workers=3), nearest(X, X[:900], 4, workers=1))


def test_a_tie_at_rank_k_goes_to_the_lower_rows(nearest):
    grid = np.indices((12, 12)).reshape(2, -1).T
    assert nearest(grid, [[5.5, 5.5]], 2)[1].tolist() == [[65, 66]]


def test_axes_are_summed_in_one_order(nearest):
    distances, rows = nearest([[0.1, 0.2, 0.3], [0.3, 0.2, 0.1]], [[0, 0, 0]], 2, 1)
    assert rows.tolist() == [[1, 0]]
    assert distances.tolist() == [[0.3 + 0.2 + 0.1, 0.1 + 0.2 + 0.3]]


@pytest.mark.parametrize("filler", [0, 3000])
def test_different_squares_with_one_root_are_tied(nearest, filler):
    far = 5 + np.random.default_rng(0).random((filler, 2))
    X = np.vstack([[1, 2.0**-26], far, [1, 0]])
    assert (X[0] ** 2).sum() > 1
    assert nearest(X, np.zeros((40, 2)))[1].tolist() == [[0]] * 40


def test_leave_one_out_excludes_by_row(nearest):
    assert nearest([2, 2, 2, 7])[1].ravel().tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize("d", [1, 2])
def test_an_offset_does_not_cancel(nearest, d):
    X, Q = np.full((3, d), 1.7e9), np.full((1, d), 1.7e9)
    X[:, 0] += [0, 3, 7]
    Q[:, 0] += 6
    for M in None, np.eye(d):
        assert_same(nearest(X, Q, 3, M=M), (np.array([[1.0, 3, 6]]), np.array([[2, 1, 0]])))


def test_narrow_types_are_widened(nearest):
    X = np.float32(2e4) + np.array([0, 1, 3], np.float32)
    assert nearest(X, np.float32([2e4 + 2.75]), 3)[0].tolist() == [[0.25, 1.75, 2.75]]
    assert nearest(np.uint8([10, 200]), np.uint8([20]), 2)[0].tolist() == [[10, 180]]


@pytest.mark.parametrize("scale", [1e200, 1e-200, 2.0**-1070])
@pytest.mark.parametrize("p", NORMS)
def test_squares_neither_overflow_nor_vanish(nearest, scale, p):
    for X in np.array([[3.0], [1], [2]]), np.array([[3.0, 0], [1, 0], [0, 2]]):
        distances, rows = nearest(X * scale, X[:1] * 0, 2, p)
        assert rows.tolist() == [[1, 2]]
        assert distances.tolist() == [[scale, 2 * scale]]


def test_a_range_too_wide_to_square_is_refused_only_if_it_matters(nearest):
    X = np.array([[3e-200, 0], [1e-200, 0], [1e130, 0]])
    assert nearest(X, [[9e129, 0]])[1].tolist() == [[2]]
    with pytest.raises(ValueError, match="too wide a range"):
        nearest(X, [[0, 0]])
    with pytest.raises(ValueError, match="overflow"):
        nearest([1e308, -1e308], p=1)


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_values_that_are_not_finite_are_named(nearest, bad):
    clean = np.arange(40.0).reshape(-1, 1)
    spoiled = np.where(clean == 7, bad, clean)
    for name, X, Q in ("X", spoiled, clean), ("Q", clean, spoiled):
        with pytest.raises(ValueError, match=f"{name} must be finite, but row 7"):
            nearest(X, Q)
    with pytest.raises(ValueError, match="M must be finite, but row 0"):
        nearest(clean, M=[[bad]])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"k": 4}, "k must be a whole number from 1 to 3"),
        ({"k": 3, "Q": None}, "k must be a whole number from 1 to 2"),
        ({"k": 0}, "k must"),
        ({"k": 1.5}, "k must"),
        ({"k": True}, "k must"),
        ({"X": np.empty((0, 2))}, "X must have shape"),
        ({"X": np.ones((1, 2)), "Q": None}, "at least 2 rows"),
        ({"Q": np.ones((1, 3))}, r"Q must have shape \(rows, 2\)"),
        ({"p": 3}, "p must be one of"),
        ({"method": "ball"}, "method must be one of"),
        ({"workers": 0}, "workers must"),
        ({"M": np.diag([1, -1])}, "positive semidefinite"),
        ({"M": np.diag([1e20, -1e-20])}, "positive semidefinite"),
        ({"M": [[0, 1e-9], [1e-9, 1]]}, "positive semidefinite"),
        ({"M": np.eye(3)}, r"M must have shape \(2, 2\)"),
        ({"M": np.eye(2), "p": 1}, "needs p=2"),
        ({"M": np.eye(2), "period": 1}, "no period"),
        ({"period": 0}, "period must be positive"),
        ({"period": [1, 1, 1]}, "period must be a number or have shape"),
    ],
)
def test_bad_arguments_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        sims.nearest(**{"X": np.ones((3, 2)), "Q": np.ones((1, 2)), **change})


def test_no_queries_give_an_empty_answer(nearest):
    for k in 1, 2:
        assert nearest(np.eye(3), np.empty((0, 3)), k)[1].shape == (0, k)


def test_an_answer_too_large_for_memory_is_refused():
    with pytest.raises(ValueError, match="GB of memory"):
        sims.nearest(np.arange(2e6), k=10**6)


@pytest.mark.parametrize("values", [1, 2])
def test_copies_of_a_point_are_not_all_searched(nearest, values, monkeypatch):
    searched, query = [], engine.Index.query

    def spy(index, *args, **options):
        searched.append(len(index.space.X))
        return query(index, *args, **options)

    monkeypatch.setattr(engine.Index, "query", spy)
    X = np.tile(np.arange(values), 100_000 // values)[:, None] * np.ones(3)
    distances, rows = nearest(X, k=2)
    assert searched == [3 * values]
    assert not distances.any()
    assert_array_equal(rows[:20], naive.nearest(X[:20], k=2)[1])
    assert_array_equal(rows[20:], np.arange(20, len(X))[:, None] % values + [0, values])


@pytest.mark.parametrize(
    "X",
    [2.0 ** -np.arange(1000), np.arange(1000.0), np.abs(np.arange(-500.0, 500))],
    ids=["halving", "sorted", "falling then rising"],
)
def test_awkward_orders_and_spacings(nearest, X):
    expected = naive.nearest(X, k=2, p=1)
    assert_same(nearest(X, k=2), expected)
    assert_same(nearest(np.c_[X, 0 * X], k=2, p=1), expected)


def test_the_callers_array_is_neither_changed_nor_remembered(nearest):
    X = np.random.default_rng(3).random((500, 2))
    original, before = X.copy(), nearest(X, X[:5].copy(), 2)
    assert_array_equal(X, original)
    X[:] = original[::-1]
    assert_same(before, naive.nearest(original, original[:5], 2))
    assert_array_equal(nearest(X, original[:5], 2)[1], 499 - before[1])


def test_strided_and_read_only_arrays(nearest):
    X = np.random.default_rng(4).random((90, 6))
    X.flags.writeable = False
    for view in X, X[::2, ::2], X.T, X.astype(">f8"):
        assert_same(nearest(view, k=2), naive.nearest(view, k=2))


def test_a_quadratic_form_may_be_singular_or_asymmetric(nearest):
    X, origin = [[1, 0], [0, 2], [3, 0]], [[0, 0]]
    for M, expected in (
        (np.diag([1, 0]), [1, 0, 3]),
        (np.diag([1, 9]), [1, 6, 3]),
        (np.zeros((2, 2)), [0, 0, 0]),
    ):
        distances, rows = nearest(X, origin, 3, M=M)
        assert distances[0, np.argsort(rows[0])].tolist() == expected
    assert_allclose(nearest([[1, 1]], origin, M=[[1, 2], [0, 4]])[0], math.sqrt(7), rtol=1e-15)


@pytest.mark.parametrize(("d", "rank"), [(3, 3), (37, 37), (6, 2)])
def test_mahalanobis_distances_equal_scipys(nearest, d, rank):
    rng = np.random.default_rng(5)
    X, Q, A = 1e9 + rng.normal(size=(401, d)), 1e9 + rng.normal(size=(30, d)), rng.random((d, rank))
    table = cdist(Q, X, "mahalanobis", VI=A @ A.T)
    distances, rows = nearest(X, Q, 4, M=A @ A.T)
    assert_array_equal(rows, np.argsort(table)[:, :4])
    assert_allclose(distances, np.sort(table)[:, :4], rtol=1e-10)


def test_coordinates_outside_the_period_wrap(nearest):
    distances, rows = nearest([-1, 24, 7], [10.5], 3, period=10)
    assert (distances.tolist(), rows.tolist()) == ([[1.5, 3.5, 3.5]], [[0, 1, 2]])


@pytest.mark.parametrize(("n", "d"), [(400_000, 3), (4000, 1000)])
def test_the_index_is_not_much_larger_than_the_points(nearest, n, d):
    X = np.random.default_rng(6).random((n, d))
    nearest(X[:300], X[:50], 2)
    tracemalloc.start()
    nearest(X, X[:50], 2, workers=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * X.nbytes


def test_auto_gives_flat_data_to_the_tree_and_round_data_to_brute_force(monkeypatch):
    rng = np.random.default_rng(7)
    X = rng.normal(size=(20_000, 2)) @ rng.normal(size=(2, 30))
    monkeypatch.setattr(engine.Index, "_search_tree", lambda *_: chosen.append("tree"))
    chosen = []
    sims.nearest(X, X)
    assert chosen == ["tree"]
    sims.nearest(rng.normal(size=X.shape), X[:5000])
    assert chosen == ["tree"]


def test_a_tree_search_that_runs_out_of_time_is_resumed(monkeypatch):
    monkeypatch.setattr(engine, "PIECE", 1000)
    X = np.random.default_rng(8).random((900, 3))
    assert_same(sims.nearest(X, k=3, method="tree"), naive.nearest(X, k=3))
