"""Run with `coverhart reproduce --only examples/smallest_uniform.py`."""

from coverhart import Check, Claim, Experiment, Plot, Simulation, grid


def smallest(n):
    def sampler(rng, size):
        return rng.random((size, n)).min(axis=1)

    return Check(
        Simulation(sampler),
        predicted=1 / (n + 1),
        tolerance=0.01,
        relative=True,
        label="1/(n+1)",
        rivals={"1/n": 1 / n},
    )


claim = Claim(
    "smallest-uniform",
    title="The smallest of n uniform numbers",
    statement="The smallest of n independent uniform numbers has mean 1/(n+1).",
    experiments=[Experiment(smallest, grid(n=[1, 2, 3, 5, 10, 20]), Plot(xscale="log"))],
)
