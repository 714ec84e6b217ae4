"""Whole experiments: draw a training set, fit a rule, and score it on fresh test points.

Each function returns one mean loss per training set. Test points that share a set are not
independent, so take standard errors across sets. Limits, which keep each piece of work to about a
second: n ≤ 5e6 and n·d ≤ 1e8.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from coverhart.sims.estimators.linear import fit_sets
from coverhart.sims.experiments import scoring
from coverhart.sims.experiments.replicates import Demand, mean_losses
from coverhart.sims.inputs import Floats, Integers, Seed, finite_array, one_of, real, whole
from coverhart.sims.problems.population import MAX_D, Problem
from coverhart.sims.problems.uniform import wave
from coverhart.sims.search.costs import estimate
from coverhart.sims.search.exact import nearest_in_sets
from coverhart.sims.search.metric import NO_PERIOD, norm_code
from coverhart.sims.streams import Stream, draw_normals, draw_uniforms


def knn_errors(
    problem: Problem,
    n: int,
    k: int | Sequence[int] = 1,
    sets: int = 1000,
    test_points: int = 100,
    *,
    p: float | None = None,
    scales: ArrayLike | None = None,
    labels: str = "drawn",
    seed: Seed = 0,
    workers: int | None = None,
) -> Floats:
    """The k-NN error rate of each training set: (sets,), or (sets, len(k)) for a sequence of k.

    The distance is ‖(w_j δ_j)‖_p, with w = `scales` (d,) and by default the problem's own p. Tied
    votes fall to a fair coin. With labels="conditional" a test point is scored by its chance of
    error instead of by a drawn label, and if k = 1 alone is asked for, the neighbor's label is
    averaged out too. The mean stays the same and the variance falls.
    Limits: n ≤ 5e6 and n·d ≤ 1e8.
    """
    n, conditional = _checked(problem, n, labels)
    d, (ks, columns) = problem.d, _neighbor_counts(k, n)
    norm = problem.p if p is None else one_of("p", p, (1, 2, math.inf))
    weights = np.ones(d) if scales is None else _relative_scales(scales, d)
    period = None if problem.period is None else problem.period * weights

    def search(X: Floats, Q: Floats, count: int) -> Integers:
        if scales is not None:
            X, Q = X * weights, Q * weights
        return nearest_in_sets(
            X.reshape(count, n, d), Q.reshape(count, -1, d), int(ks[-1]), norm, period
        )

    def score_votes(training: Stream, testing: Stream, m: int, out: Floats) -> None:
        def predict(Q: Floats) -> Integers:
            X, y = problem.draw(training, len(out) * n)
            rows, coins = search(X, Q, len(out)), draw_uniforms(testing, len(out), m)
            winners = np.empty((len(out), m, len(ks)), np.int64)
            scoring.vote(rows, y.reshape(-1, n), ks, problem.classes, coins, winners)
            return winners

        _score(problem, predict, conditional, testing, m, out)

    def score_chances(training: Stream, testing: Stream, m: int, out: Floats) -> None:
        count = len(out)
        X, Q = problem.draw_points(training, count * n), problem.draw_points(testing, count * m)
        rows = search(X, Q, count).reshape(count, m) + np.arange(0, count * n, n)[:, None]
        pair = (problem.chances(A).reshape(count, m, -1) for A in (Q, X.take(rows.ravel(), axis=0)))
        scoring.expect_disagreements(next(pair), next(pair), out)

    score = score_chances if conditional and ks[-1] == 1 else score_votes
    demand = _search_demand(n, d, d + problem.classes, int(ks[-1]), norm, period)
    return mean_losses(score, demand, (sets, len(ks)), test_points, seed, workers)[:, columns]


def knn_squared_errors(
    n: int,
    d: int,
    k: int | Sequence[int],
    amplitude: float,
    sigma: float,
    sets: int,
    test_points: int,
    *,
    target: str = "signal",
    seed: Seed = 0,
    workers: int | None = None,
) -> Floats:
    """The mean squared error of k-NN regression for each set: (sets,) or (sets, len(k)).

    X is uniform on the unit torus under l∞, and y is f = amplitude · cos 2πx₁ plus normal noise of
    standard deviation `sigma`. Errors are measured against f, or with target="response" against a
    fresh noisy y. Limits: n ≤ 5e6 and n·d ≤ 1e8.
    """
    d = whole("d", d, high=MAX_D)
    n = _training_size(n, d)
    ks, columns = _neighbor_counts(k, n)
    amplitude, sigma = real("amplitude", amplitude, -1e100, 1e100), real("sigma", sigma, 0, 1e100)
    noisy = one_of("target", target, ("signal", "response")) == "response"

    def draw(stream: Stream, count: int, size: int, noise: float) -> tuple[Floats, Floats]:
        X = draw_uniforms(stream, count * size, d)
        y = wave(X, 0, 0.0, amplitude)
        if noise:
            y += noise * draw_normals(stream, len(y))
        return X.reshape(count, size, d), y.reshape(count, size)

    def score(training: Stream, testing: Stream, m: int, out: Floats) -> None:
        X, y = draw(training, len(out), n, sigma)
        Q, targets = draw(testing, len(out), m, sigma * noisy)
        rows = nearest_in_sets(X, Q, int(ks[-1]), math.inf, np.ones(d))
        scoring.square_errors(rows, y, ks, targets, out)

    demand = _search_demand(n, d, d + 2, int(ks[-1]), math.inf, np.ones(d))
    return mean_losses(score, demand, (sets, len(ks)), test_points, seed, workers)[:, columns]


def least_squares_errors(
    problem: Problem,
    n: int,
    sets: int,
    test_points: int,
    *,
    balanced: bool = False,
    labels: str = "drawn",
    seed: Seed = 0,
    workers: int | None = None,
) -> Floats:
    """The error rate of least squares on ±1 labels, for each training set: shape (sets,).

    The rule predicts class 1 where x·w + b > 0. With `balanced`, each training set has exactly n/2
    points of each class; test points still follow the problem. `labels` is as in `knn_errors`.
    Limits: two classes, n ≤ 5e6, n·d ≤ 1e8, d ≤ 1,000 and n·d² ≤ 5e9.
    """
    n, conditional = _checked(problem, n, labels)
    d = whole("d", problem.d, high=1000)
    whole(f"n (at d = {d})", n, high=5 * 10**9 // d**2)
    if problem.classes != 2:
        raise ValueError(f"least squares needs a problem with 2 classes, not {problem.classes}")
    if balanced and n % 2:
        raise ValueError(f"n must be even for balanced classes, not {n}")

    def score(training: Stream, testing: Stream, m: int, out: Floats) -> None:
        def predict(Q: Floats) -> Integers:
            count = len(out)
            if balanced:
                X, y = _draw_balanced(problem, training, count, n // 2)
            else:
                X, y = problem.draw(training, count * n)
            w, b = fit_sets(X.reshape(count, n, d), (2.0 * y - 1).reshape(count, n))
            above = np.einsum("sqj,sj->sq", Q.reshape(count, m, d), w) > -b[:, None]
            return np.asarray(above, np.int64).reshape(count, m, 1)

        _score(problem, predict, conditional, testing, m, out)

    demand = Demand(n * (d + 2), d + 2, lambda m: d * (n + m + d * (n + d) / 16))
    return mean_losses(score, demand, (sets, 1), test_points, seed, workers)[:, 0]


def _search_demand(n: int, d: int, width: int, k: int, p: float, period: Floats | None) -> Demand:
    """For a k-NN rule on points that take `width` numbers each."""

    def nanoseconds(m: int) -> float:
        # The chunks decide the draws, so they must be the same on every processor.
        lengths = NO_PERIOD if period is None else period
        costs = estimate(n, m, d, k, norm_code(p, d), lengths, width=1.0)
        # The estimate is for uniform points. In a Gaussian cloud a tree does worse as d grows.
        descend = costs.descend * (2 ** (min(d, 30) / 3) if period is None else 1)
        return min(costs.sweep, costs.scan, costs.screen, costs.build + descend)

    return Demand(n * width, width + k, nanoseconds)


def _score(
    problem: Problem,
    predict: Callable[[Floats], Integers],
    conditional: bool,
    testing: Stream,
    m: int,
    out: Floats,
) -> None:
    """Draw m test points for each row of `out`, and sum the errors of `predict` on them."""
    if conditional:
        Q = problem.draw_points(testing, len(out) * m)
        scoring.expect_mistakes(predict(Q), problem.chances(Q).reshape(len(out), m, -1), out)
    else:
        Q, y = problem.draw(testing, len(out) * m)
        scoring.count_mistakes(predict(Q), y.reshape(-1, m), out)


def _draw_balanced(
    problem: Problem, stream: Stream, sets: int, half: int
) -> tuple[Floats, Integers]:
    """Draw sets of `half` points of each class, by passing over the points that are not needed."""
    needed, found, drawn = sets * half, [0, 0], 0
    X = np.empty((2, needed, problem.d))
    while (fewest := min(found)) < needed:
        if drawn > 200 * (fewest + 25):
            raise ValueError("balanced sets need each class to have a probability of 1% or more")
        size = min(2 * (needed - fewest) + 256, 1 + 2**18 // problem.d)
        fresh, y = problem.draw(stream, size)
        drawn += size
        for label, start in enumerate(found):
            rows = np.flatnonzero(y == label)[: needed - start]
            found[label] += len(rows)
            X[label, start : found[label]] = fresh.take(rows, axis=0)
    by_set = np.ascontiguousarray(X.reshape(2, sets, -1).swapaxes(0, 1))
    return by_set, np.tile(np.repeat([0, 1], half), sets)


def _checked(problem: Problem, n: int, labels: str) -> tuple[int, bool]:
    """Return n, and whether test points are scored by their conditional error."""
    if not isinstance(problem, Problem):
        raise ValueError(f"problem must be a Problem such as TwoGaussians(2, 1.0), not {problem!r}")
    conditional = one_of("labels", labels, ("drawn", "conditional")) == "conditional"
    return _training_size(n, problem.d), conditional


def _training_size(n: int, d: int) -> int:
    return whole(f"n (at d = {d})", n, high=min(5 * 10**6, 10**8 // d))


def _neighbor_counts(k: int | Sequence[int], n: int) -> tuple[Integers, Integers | int]:
    """The distinct k in rising order, and the index that puts them back as they were given."""
    if np.ndim(k) == 0:
        return np.array([whole("k", k, high=n)]), 0
    given = [whole("k", value, high=n) for value in np.asarray(k, object)]
    if not given:
        raise ValueError("k must hold at least one number")
    return np.unique(given, return_inverse=True)


def _relative_scales(scales: ArrayLike, d: int) -> Floats:
    weights = finite_array("scales", scales)
    if weights.shape != (d,) or not weights.min() > 1e-100 * np.abs(weights).max():
        raise ValueError(f"scales must be {d} numbers above 0, within a factor of 1e100")
    return np.asarray(weights / weights.max())
