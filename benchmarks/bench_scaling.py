"""Jobs of a few tenths of a second, timed alone, to show what a second worker gains."""

from functools import partial

from harness import Case

from coverhart import sims


def cases(threads, rng):
    gaussians = sims.TwoGaussians(5, 2.0)
    X, Q, y = rng.random((10**6, 3)), rng.random((10**6, 3)), rng.normal(size=10**6)
    wide = rng.normal(size=(40_000, 64))
    jobs = {
        "long simulations": {
            "cube_hits r=0.8 d=10": partial(sims.cube_hits, 0.8, 10, 10**9),
            "nested_steps r=0.1 d=100": partial(sims.nested_steps, 0.1, 100, 100_000),
            "nn_distances n=500 d=20": partial(sims.nn_distances, 500, 20, samples=500_000),
            "knn_errors n=5": partial(sims.knn_errors, sims.Triangular(), 5, 1, 10**7, 1),
            "knn_errors n=1000 d=5": partial(sims.knn_errors, gaussians, 1000, 15, 600, 1000),
        },
        "long searches": {
            "nearest n=m=1e6 d=3": partial(sims.nearest, X, Q),
            "nearest n=3e4 m=1e4 d=64": partial(sims.nearest, wide[:30_000], wide[30_000:], 15),
            "knn_regress n=1e6 m=4e5 d=3": partial(sims.knn_regress, X, y, Q[:400_000], 15),
        },
        "long fits": {
            f"{fit.__name__} n={n} m={m}": partial(fit, X[:n], y[:n], Q[:m], 0.3, *more)
            for fit, n, m, *more in [
                (sims.nadaraya_watson, 50_000, 20_000),
                (sims.local_linear, 30_000, 15_000),
                (sims.kernel_ridge, 5000, 2000, 0.1),
            ]
        },
    }
    for group, members in jobs.items():
        for label, job in members.items():
            yield Case(group, label, partial(job, workers=threads))
