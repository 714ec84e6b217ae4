"""Many one-dimensional integrals at once, by bisection of Clenshaw-Curtis panels."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from coverhart.theory.arguments import Floats

Rows: TypeAlias = NDArray[np.intp]

REACH = 6.0  # Standard deviations; a Gaussian has 2e-9 of its mass beyond.
_WIDEST_PANEL = 5.0  # Standard deviations that one panel may span and still see a bump.
_DEGREE = 16
# The nodes include both ends, so a kink cannot hide between the last node and the edge.
_NODES = chebyshev.chebpts2(_DEGREE + 1)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, _DEGREE))
_WEIGHTS = (2 / (1 - np.arange(0, _DEGREE + 1, 2) ** 2)) @ _TO_SERIES[::2]


class Panels(NamedTuple):
    """Intervals, each belonging to the integral numbered `row`."""

    row: Rows
    low: Floats
    high: Floats

    def select(self, keep: NDArray[np.bool_]) -> "Panels":
        """Some of the panels."""
        return Panels(self.row[keep], self.low[keep], self.high[keep])

    def halves(self) -> "Panels":
        """Both halves of every panel."""
        middle = (self.low + self.high) / 2
        return Panels(
            np.tile(self.row, 2), np.append(self.low, middle), np.append(middle, self.high)
        )


def cover(centers: Floats, widths: Floats) -> Panels:
    """Panels that resolve every Gaussian bump, however narrow, and skip the gaps between them.

    `centers` has a row for each integral and a column for each bump; `widths` one for each bump.
    """
    starts, ends = centers - REACH * widths, centers + REACH * widths
    todo = Panels(np.arange(len(centers)), starts.min(axis=1), ends.max(axis=1))
    done = []
    while todo.row.size:
        touched = (starts[todo.row] < todo.high[:, None]) & (ends[todo.row] > todo.low[:, None])
        narrowest = np.where(touched, widths, np.inf).min(axis=1)
        coarse = todo.high - todo.low > _WIDEST_PANEL * narrowest
        done.append(todo.select(~coarse & touched.any(axis=1)))
        todo = todo.select(coarse).halves()
    return Panels(*map(np.concatenate, zip(*done, strict=True)))


def integrate(
    integrand: Callable[[Rows, Floats], Floats], todo: Panels, tolerance: Floats
) -> Floats:
    """One integral for each tolerance, which is absolute and applies to each of its panels.

    `integrand(row, x)` receives a row of nodes for each panel, and must be bounded.
    """
    totals = np.zeros(tolerance.size)
    while todo.row.size:
        half = (todo.high - todo.low) / 2
        values = integrand(todo.row, todo.low[:, None] + half[:, None] * (1 + _NODES))
        values *= half[:, None]
        rough = np.abs(values @ _TO_SERIES[-4:].T).max(axis=1) > tolerance[todo.row]
        totals += np.bincount(todo.row, np.where(rough, 0, values @ _WEIGHTS), totals.size)
        todo = todo.select(rough).halves()
    return totals
