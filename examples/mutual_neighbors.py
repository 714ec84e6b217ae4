"""Run with `python examples/mutual_neighbors.py`: a claim that uses the fast search."""

import math

import numpy as np

import coverhart
from coverhart import Check, Claim, Experiment, Plot, Simulation, grid, sims

# The chance is a ball's volume over that of the union of two, each through the other's center.
LIMITS = {1: 2 / 3, 2: 6 * math.pi / (8 * math.pi + 3 * math.sqrt(3)), 3: 16 / 27}


def mutual(d, n):
    def share(rng):
        # On a torus, so that no point is near an edge.
        neighbor = sims.nearest(rng.random((n, d)), period=1, workers=1)[1][:, 0]
        return np.mean(neighbor[neighbor] == np.arange(n))

    shares = Simulation(lambda rng, size: [share(rng) for _ in range(size)])
    return Check(shares, LIMITS[d], 0.004, nature="limit", rivals={"one half": 0.5})


claim = Claim(
    "mutual-neighbors",
    title="Your nearest neighbor's nearest neighbor is often you",
    statement="Among many uniform points, 2/3 are their neighbor's neighbor on a line, "
    "0.62 in the plane and 16/27 in space.",
    experiments=[Experiment(mutual, grid(d=[1, 2, 3], n=[1000]), Plot(ylabel="share of points"))],
)

if __name__ == "__main__":
    results = coverhart.reproduce(claim, out="out/mutual-neighbors")
    print("confirmed" if results else "not confirmed")
