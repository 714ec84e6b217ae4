"""The user's clock: each command from process start to exit, and the Python front door."""

import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
from harness import Case

import coverhart


def command(line: str, folder: str) -> None:
    words = [sys.executable, "-m", "coverhart", *line.split()]
    subprocess.run(words, cwd=folder, check=True, capture_output=True)


def sampler_alone(sampler, samples: int) -> None:
    rng, block = np.random.Generator(np.random.SFC64(0)), 2**15
    for done in range(0, samples, block):
        sampler(rng, min(block, samples - done))


VERIFY = {
    "mean of uniforms": (lambda rng, size: rng.random(size), 0.5, "mean", 8e-5),
    "mean of normals": (lambda rng, size: rng.standard_normal(size), 0.0, "mean", 6e-4),
    "proportion": (lambda rng, size: rng.random(size) < 0.3, 0.3, "proportion", 1.3e-4),
    "median of uniforms": (lambda rng, size: rng.random(size), 0.5, "median", 1.5e-4),
    "median of normals": (lambda rng, size: rng.standard_normal(size), 0.0, "median", 8e-4),
}


def cases(threads, rng):
    if threads == 1:
        for label, (sampler, predicted, statistic, tolerance) in VERIFY.items():
            ours = partial(coverhart.verify, sampler, predicted, statistic, tolerance=tolerance)
            alone = partial(sampler_alone, sampler, ours().samples)
            yield Case("verify", label, ours, {"the sampler alone": alone}, lambda *_: None)
    mixture = coverhart.sims.GaussianMixture.random(0)
    curve = partial(coverhart.risk_curve, mixture, k=[1, 15], workers=threads)
    yield Case("risk_curve", "a mixture, n up to 1,000, k = 1 and 15", curve)
    workers = f"--workers {threads}"
    lines = [f"reproduce --effort quick {workers}"]
    if threads > 1:
        lines += [
            f"reproduce {workers}",
            "report out/results.json",
            "--help",
            "list",
            f"check cube-coverage --r 0.3 --d 2 {workers}",
            f"check median-distance --n 500 --d 20 {workers}",
            f"check cover-hart --experiment triangular --n 5 {workers}",
            f"explore {workers}",
        ]
    with tempfile.TemporaryDirectory() as folder:
        for line in lines:
            yield Case("command", line.removesuffix(f" {workers}"), partial(command, line, folder))
