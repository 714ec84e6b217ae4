"""The simulators beside NumPy, plain Numba and the search libraries."""

import math
from functools import partial

import experiment_peers as experiments
import numpy as np
import simulator_peers as peers
from harness import Case
from scipy import stats
from threadpoolctl import ThreadpoolController

from coverhart import sims
from coverhart.sims.threads import map_chunks

INF = math.inf
POOLS = ThreadpoolController()


def same_count(ours, theirs):
    """Counts that vary no more than Poisson ones, to within six standard deviations."""
    assert abs(ours - theirs) <= 6 * math.sqrt(ours + theirs), (ours, theirs)


def same_law(ours, theirs):
    assert ours.shape == theirs.shape
    first, second = (np.round(x.ravel()[:50_000], 12) for x in (ours, theirs))
    assert stats.ks_2samp(first, second, method="asymp").pvalue > 1e-7 or len(first) < 8


def shared(work, size, threads, *arguments):
    """A peer that splits its job among the threads, unless it is too small to gain."""
    shares = [(size + i) // threads for i in range(threads)] if size > 1 else [size]

    def run(index):
        return work(np.random.Generator(np.random.SFC64(index)), shares[index], *arguments)

    def together():
        parts = map_chunks(run, range(len(shares)), threads)
        if np.ndim(parts[0]) == 0:
            return sum(parts)
        return np.concatenate(parts) if len(parts) > 1 else parts[0]

    return together


def entrants(works, size, threads, small=False):
    """Peers from {name: (work, *arguments)}."""
    return {
        name: shared(work, size, 1 if small else threads, *arguments)
        for name, (work, *arguments) in works.items()
    }


def seeded(loop, factor=None):
    def work(rng, *arguments):
        answer = loop(peers.state_of(rng), *arguments)
        return answer if factor is None else factor * answer

    return work


def single_threaded(work):
    def run(*arguments):
        with POOLS.limit(limits=1):
            return work(*arguments)

    return run


def experimenters(works, sets, threads):
    """Peers that share the sets among the threads, so their libraries must start no more.

    BLAS has one limit for the whole process, and OpenMP has one for each thread.
    """
    inner = {name: (single_threaded(work), *rest) for name, (work, *rest) in works.items()}
    return {name: single_threaded(run) for name, run in entrants(inner, sets, threads).items()}


def coverage_cases(threads, rng):
    drawn = round(rng.uniform(0.5, 0.99), 2), int(rng.integers(2, 40)), 1, 10**7
    for r, d, n, samples in [
        (0.5, 1, 1, 5 * 10**7),
        (0.3, 2, 1, 5 * 10**7),
        (0.8, 10, 1, 10**7),
        (0.1, 100, 1, 2 * 10**7),
        (0.999, 1000, 1, 2 * 10**5),
        drawn,
        (0.3, 5, 1, 10**4),
        (0.3, 3, 50, 10**6),
        (0.1, 6, 10**6, 40),
    ]:
        small = n * samples < 10**5
        works = {
            f"Numba loop, stride {stride}": (seeded(peers.occupied_loop(d, n, stride)), r)
            for stride in {1, min(d, 4)}
        }
        if n == 1:
            works["NumPy"] = (peers.hits_numpy, r, d)
        ours = partial(sims.cube_hits, r, d) if n == 1 else partial(sims.cube_occupied, r, d, n)
        yield Case(
            "small simulations" if small else "cube hits",
            f"r={r} d={d} n={n} samples={samples:.0e}",
            partial(ours, samples, workers=threads),
            entrants(works, samples, threads, small),
            same_count,
        )
    for r, d, runs in (0.1, 5, 400_000), (0.1, 100, 2000):
        yield Case(
            "other simulators",
            f"nested_steps r={r} d={d}",
            partial(sims.nested_steps, r, d, runs, workers=threads),
            entrants({"Numba loop": (seeded(peers.nested_loop), r, d)}, runs, threads),
            same_count,
        )


def distance_case(threads, n, d, k, p, region, samples=None):
    small, samples = samples is not None, samples or max(2, 4 * 10**7 // (n * d + 50 * k))
    code = 0 if p == INF or d == 1 else p
    ball, scale = region == "ball" and code > 0, 0.5 if region == "cube" else None
    methods = ["ball", *["rejection"] * (d <= 5)] if ball else ["plain", *["early"] * (d > 1)]
    works = {
        f"Numba loop, {method}": (seeded(peers.distance_loop(d, k, code, method), scale), n)
        for method in methods
    }
    works["NumPy"] = (lambda *a: (scale or 1) * peers.distances_numpy(*a), n, d, k, code, ball)
    return Case(
        "small simulations" if small else "neighbor distances",
        f"{region} n={n} d={d} k={k} p={p}" + f" samples={samples}" * small,
        partial(sims.nn_distances, n, d, k, p, region, samples, workers=threads),
        entrants(works, samples, threads, small),
        same_law,
    )


def distance_cases(threads, rng):
    drawn = [
        (int(10 ** rng.uniform(2, 5)), int(10 ** rng.uniform(0, 2)), k, p, "cube")
        for k, p in ((1, 1), (15, 2))
    ]
    for size in [
        (50, 3, 1, 2, "cube"),
        (100, 1, 1, 2, "cube"),
        (500, 1, 1, 2, "cube"),
        (500, 2, 1, 2, "cube"),
        (500, 20, 1, 2, "cube"),
        (500, 1000, 1, 2, "cube"),
        (500, 100, 1, INF, "cube"),
        (500, 5, 15, 1, "cube"),
        (500, 2, 100, 2, "cube"),
        (10**4, 100, 100, 1, "cube"),
        (10**6, 3, 1, 2, "cube"),
        (10**6, 10, 15, INF, "cube"),
        (100, 2, 1, 2, "ball"),
        (500, 2, 1, 2, "ball"),
        (500, 3, 15, 2, "ball"),
        (500, 10, 1, 2, "ball"),
        (500, 1000, 1, 2, "ball"),
        (10**4, 5, 100, 1, "ball"),
        *drawn,
        (50, 3, 1, 2, "cube", 100),
    ]:
        yield distance_case(threads, *size)
    for n, d, region in (100, 10, "cube"), (100, 100, "ball"):
        samples, ball = 3 * 10**7 // (n * d), region == "ball"
        works = {
            "Numba loop": (seeded(peers.contrasts_loop), n, d, ball),
            "NumPy": (peers.contrasts_numpy, n, d, 2, ball),
        }
        ours = partial(sims.distance_contrasts, n, d, 2, region, samples, workers=threads)
        label = f"distance_contrasts {region} n={n} d={d}"
        yield Case("other simulators", label, ours, entrants(works, samples, threads), same_law)
    for d in 3, 1000:
        samples, works = 10**7 // d, {"Numba loop": (seeded(peers.pairs_loop), d)}
        ours = partial(sims.pair_distances, d, samples, workers=threads)
        label = f"pair_distances d={d}"
        yield Case("other simulators", label, ours, entrants(works, samples, threads), same_law)


def experiment_cases(threads, rng):
    gaussians, mixture = partial(sims.TwoGaussians, delta=2.0), sims.GaussianMixture.random(0)
    drawn = gaussians(int(rng.integers(2, 9))), int(10 ** rng.uniform(2, 3.5)), 1, 2, 60, 300
    for problem, n, k, p, sets, m in [
        (sims.Triangular(), 5, 1, 2, 500_000, 1),
        (sims.Triangular(), 50, 1, 2, 20_000, 20),
        (sims.Triangular(), 10**4, 1, 2, 60, 1000),
        (sims.CosineTorus(3, 0.4), 12, 4, INF, 20_000, 10),
        (sims.CosineTorus(2, 0.4), 1000, 1, INF, 60, 1000),
        (sims.CosineTorus(10, 0.4), 1000, 15, INF, 12, 100),
        (mixture, 200, 15, 2, 100, 500),
        (gaussians(2), 10**4, 100, 2, 8, 1000),
        (gaussians(3), 10**6, 1, 2, 2, 10**4),
        (gaussians(5), 1000, 1, 2, 60, 1000),
        (gaussians(5), 1000, 15, 1, 16, 500),
        (gaussians(20), 10**4, 1, 2, 6, 1000),
        (gaussians(1000), 1000, 15, 2, 4, 200),
        drawn,
    ]:
        found = experiments.searches(n, problem.d, p, problem.period is not None)
        work = experiments.knn_errors
        works = {name: (work, problem, n, k, m, p, search) for name, search in found.items()}
        yield Case(
            "k-NN error experiment",
            f"{type(problem).__name__} n={n} d={problem.d} k={k} p={p} m={m}",
            partial(sims.knn_errors, problem, n, k, sets, m, p=p, workers=threads),
            experimenters(works, sets, threads),
            same_law,
        )
    for n, d, k, sets, m in (50, 1, 5, 10_000, 10), (10**4, 2, 100, 8, 500):
        found = experiments.searches(n, d, INF, torus=True)
        works = {name: (experiments.squared_errors, n, d, k, m, s) for name, s in found.items()}
        ours = partial(sims.knn_squared_errors, n, d, k, 1.0, 0.5, sets, m, workers=threads)
        label = f"knn_squared_errors n={n} d={d} k={k}"
        yield Case("other simulators", label, ours, experimenters(works, sets, threads), same_law)
    for n, d, sets, m in (10, 2, 50_000, 10), (10**4, 20, 20, 1000):
        works = {"NumPy": (experiments.least_squares_errors, gaussians(d), n, m)}
        ours = partial(sims.least_squares_errors, gaussians(d), n, sets, m, workers=threads)
        label = f"least_squares_errors n={n} d={d}"
        yield Case("other simulators", label, ours, experimenters(works, sets, threads), same_law)

    size = 4 * 10**6
    works = {"NumPy": (np.random.Generator.standard_normal,)}
    ours = partial(sims.normals, size, workers=threads)
    yield Case("other simulators", "normals", ours, entrants(works, size, threads), same_law)
    yield Case(
        "other simulators",
        "GaussianMixture.sample",
        lambda: mixture.sample(size // 4, workers=threads)[0],
        entrants({"NumPy": (lambda g, n: experiments.draw(mixture, g, n)[0],)}, size // 4, threads),
        same_law,
    )
    X, y = gaussians(10).sample(10**5, seed=rng)
    yield Case(
        "other simulators",
        "least_squares n=100000 d=10",
        lambda: sims.least_squares(X, y)[0],
        {"NumPy, normal equations": lambda: experiments.normal_equations(X, y)[0][:, 0]},
    )


def cases(threads, rng):
    for family in coverage_cases, distance_cases, experiment_cases:
        yield from family(threads, rng)
