"""The explorer's four regression fits, with their exact bias and variance given the inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from coverhart import sims, theory
from coverhart.reports.explorer.arrays import pack
from coverhart.sims.inputs import Floats

N = 50
SIGMA = 0.35
RIDGE = 0.1
DRAWS = 6
NEIGHBORS = (1, 2, 3, 4, 5, 7, 9, 12, 16, 22, 30, 40, 50)
BANDWIDTHS = (0.015, 0.02, 0.025, 0.03, 0.04, 0.05, 0.06, 0.08, 0.1, 0.15, 0.2, 0.3, 0.5)

_GRID = np.linspace(0, 1, 161)
_UNIT = 4000  # Curves are 16-bit multiples of 1/_UNIT, which reach well beyond the plots.


def true_curve(x: Floats) -> Floats:
    """It bends inside and is steep at both ends, where local averages are biased."""
    return np.asarray(np.sin(9.5 * x) * (1 - 0.3 * x))


def smoothing_data(rng: np.random.Generator, workers: int | None) -> dict[str, Any]:
    # Uneven, but with no gap so wide that a narrow window fails.
    x = ((np.arange(N) + rng.uniform(0.15, 0.85, N)) / N) ** 1.2
    Y = true_curve(x)[:, None] + SIGMA * sims.normals((N, DRAWS), seed=rng, workers=workers)

    def fit(method: str, estimator: Callable[..., Floats], **options: Any) -> dict[str, Any]:
        setting = {"x0": _GRID, "design": x, **options}
        bias = theory.smoother_bias(method, f=true_curve, **setting)
        variance = theory.smoother_variance(method, sigma=SIGMA, **setting)
        return {
            "fits": pack(_UNIT * estimator(x, Y, _GRID, workers=workers, **options).T, "int16"),
            "mean": pack(_UNIT * (true_curve(_GRID) + bias), "int16"),
            "deviation": pack(_UNIT * np.sqrt(variance), "int16"),
            "biasSquared": round(float(np.trapezoid(bias**2, _GRID)), 6),
            "variance": round(float(np.trapezoid(variance, _GRID)), 6),
        }

    return {
        "neighbors": NEIGHBORS,
        "bandwidths": BANDWIDTHS,
        "sigma": SIGMA,
        "ridge": RIDGE,
        "unit": _UNIT,
        "x": pack(x),
        "y": pack(Y.T),
        "grid": pack(_GRID),
        "truth": pack(true_curve(_GRID)),
        "methods": {
            "knn": [fit("knn", sims.knn_regress, k=k) for k in NEIGHBORS],
            "average": [fit("nadaraya_watson", sims.nadaraya_watson, h=h) for h in BANDWIDTHS],
            "linear": [fit("local_linear", sims.local_linear, h=h) for h in BANDWIDTHS],
            "ridge": [fit("kernel_ridge", sims.kernel_ridge, h=h, lam=RIDGE) for h in BANDWIDTHS],
        },
    }
