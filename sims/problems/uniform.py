"""Classification problems whose points are uniform on a cube or a torus."""

import math
from dataclasses import dataclass

import numpy as np

from coverhart.sims.inputs import Floats, real, whole
from coverhart.sims.native.elementary import cos_turns
from coverhart.sims.native.jit import kernel
from coverhart.sims.native.simd import load, maximum, minimum, store
from coverhart.sims.problems.population import MAX_CLASSES, MAX_D, Problem
from coverhart.sims.streams import LANES


@dataclass(frozen=True)
class Triangular(Problem):
    """X is uniform on [0, 1] and P(y = 1 | x) = x: the class densities are 2x and 2 − 2x."""

    d = 1

    def chances(self, X: Floats) -> Floats:
        return X


@dataclass(frozen=True)
class HalfLine(Problem):
    """X is uniform on [0, 1]; the label says whether x ≥ ½, and is flipped with chance `flip`."""

    flip: float
    d = 1

    def __post_init__(self) -> None:
        self._settle(flip=real("flip", self.flip, 0, 0.5))

    def chances(self, X: Floats) -> Floats:
        return self.flip + (1 - 2 * self.flip) * (X >= 0.5)


@dataclass(frozen=True)
class ConstantNoise(Problem):
    """X is uniform on [0, 1]^d, and the best class has probability 1 − `bayes` everywhere.

    The other classes share the rest equally. The first axis is cut into `classes` equal slabs, and
    class c is the best in slab c, so with two classes and d = 1 this is `HalfLine(bayes)`.
    """

    bayes: float
    classes: int = 2
    d: int = 1

    def __post_init__(self) -> None:
        classes = whole("classes", self.classes, 2, MAX_CLASSES)
        bayes = real("bayes", self.bayes, 0, max(1 - 1 / classes, (classes - 1) / classes))
        self._settle(bayes=bayes, classes=classes, d=whole("d", self.d, high=MAX_D))

    def chances(self, X: Floats) -> Floats:
        table = np.empty((len(X), self.classes - 1))
        _fill_slabs(X, self.bayes, table)
        return table


@dataclass(frozen=True)
class Checkerboard(Problem):
    """X is uniform on the unit torus, cut into an even number of `cells` along each axis.

    The label is the parity of the sum of a point's cell numbers, flipped with chance `flip`.
    """

    d: int
    cells: int
    flip: float
    p = math.inf
    period = 1.0

    def __post_init__(self) -> None:
        d, cells = whole("d", self.d, high=MAX_D), whole("cells", self.cells, 2, 2**20)
        if cells % 2:
            raise ValueError(f"cells must be even, for the board to wrap around, not {cells}")
        self._settle(d=d, cells=cells, flip=real("flip", self.flip, 0, 0.5))

    def chances(self, X: Floats) -> Floats:
        table = np.empty((len(X), 1))
        _fill_parities(X, self.cells, self.flip, table)
        return table


@dataclass(frozen=True)
class CosineTorus(Problem):
    """X is uniform on the unit torus and P(y = 1 | x) = ½ + a cos 2πx, along `axis`. a ≤ ½."""

    d: int
    a: float
    axis: int = 0
    p = math.inf
    period = 1.0

    def __post_init__(self) -> None:
        d = whole("d", self.d, high=MAX_D)
        self._settle(d=d, a=real("a", self.a, 0, 0.5), axis=whole("axis", self.axis, 0, d - 1))

    def chances(self, X: Floats) -> Floats:
        return wave(X, self.axis, 0.5, self.a).reshape(-1, 1)


def wave(X: Floats, axis: int, level: float, amplitude: float) -> Floats:
    """level + amplitude · cos 2πx, for the coordinate `axis` of each row of X."""
    padded = np.empty(len(X) + LANES)
    _fill_wave(X, axis, level, amplitude, padded)
    return padded[: len(X)]


@kernel
def _fill_wave(X: Floats, axis: int, level: float, amplitude: float, padded: Floats) -> None:
    for i in range(len(padded)):
        x = X[i, axis] if i < len(X) else 0.0
        padded[i] = x - np.floor(x)
    for i in range(0, len(X), LANES):
        cosine = maximum(minimum(cos_turns(load(padded, i, LANES)), 1.0), -1.0)
        store(padded, i, level + amplitude * cosine)


@kernel
def _fill_slabs(X: Floats, bayes: float, table: Floats) -> None:
    others = table.shape[1]
    for c in range(others):
        for i in range(len(X)):
            best = min(np.floor(X[i, 0] * (others + 1)), others) == c + 1
            table[i, c] = 1 - bayes if best else bayes / others


@kernel
def _fill_parities(X: Floats, cells: int, flip: float, table: Floats) -> None:
    for i in range(len(X)):
        total = 0
        for j in range(X.shape[1]):
            total += int((X[i, j] - np.floor(X[i, j])) * cells)
        table[i, 0] = flip + (1 - 2 * flip) * (total & 1)
