"""Kernel ridge regression with the RBF kernel K(x, x′) = exp(−‖x − x′‖²/2h²)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coverhart.sims.inputs import (
    Floats,
    Integers,
    points,
    positive,
    real,
    require_memory,
    responses,
)
from coverhart.sims.native.jit import kernel
from coverhart.sims.smoothing.cholesky import factor, kernel_rows, solve
from coverhart.sims.smoothing.tiles import (
    DEPTH,
    LANES,
    SPARE_ROWS,
    add_weighted,
    block_spans,
    fill_block,
    gaussian_rate,
    in_safe_units,
    new_tile,
)
from coverhart.sims.threads import map_chunks, worker_count

# Beyond this condition number, rounding could reach the fit's fifth digit.
_MAX_CONDITION = 1e11


def kernel_ridge(
    X: ArrayLike, y: ArrayLike, Q: ArrayLike, h: float, lam: float, *, workers: int | None = None
) -> Floats:
    """Return f(q) = Σ αᵢ K(xᵢ, q) at each query, where α = (K + lam·I)⁻¹ y.

    There is no intercept, and `lam` is not multiplied by n. X is (n, d) and Q is (m, d); a 1-D
    array is one feature. y is (n,) or (n, outputs), and the result is (m,) or (m, outputs), so
    y = np.eye(n) returns the weights of the responses. The result does not depend on `workers`.

    Raises ValueError if the condition number of K + lam·I is estimated to be above 1e11, as with
    repeated rows and lam = 0; that cannot happen if lam > n·1e-11. Time grows as n³. Memory is 4n²
    bytes, shared by the workers, and a job that would not fit is refused before it starts.

    >>> kernel_ridge([0, 1, 2], [1, 2, 0], [0.5], h=1, lam=0.1).round(8)
    array([1.64473232])
    """
    X = points("X", X)
    y, Q = responses(y, len(X)), points("Q", Q, X.shape[1])
    Y = y.reshape(len(X), -1)
    X, Q, h, _ = in_safe_units(X, Q, positive("h", h))
    system = _System.build(X, h, lam, (len(X) + len(Q)) * Y.shape[1], workers)
    # Solve for the queries' weights or for the outputs' coefficients, whichever are fewer.
    if len(Q) < Y.shape[1]:
        fit = system.combine(Q, Y, system.U)
    else:
        fit = system.combine(Q, system.coefficients(Y))
    return _representable(fit).reshape(len(Q), *y.shape[1:])


def kernel_ridge_coefficients(
    X: ArrayLike, y: ArrayLike, h: float, lam: float, *, workers: int | None = None
) -> Floats:
    """Return α = (K + lam·I)⁻¹ y, in the shape of y. Inputs and limits are as in `kernel_ridge`."""
    X = points("X", X)
    y = responses(y, len(X))
    Y = y.reshape(len(X), -1)
    X, _, h, _ = in_safe_units(X, X[:0], positive("h", h))
    system = _System.build(X, h, lam, Y.size, workers)
    return _representable(system.coefficients(Y)).reshape(y.shape)


def _representable(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise ValueError("y is so large that the fit overflows; rescale it")
    return values


@dataclass(frozen=True)
class _System:
    """K + λI, factored as U′U."""

    X: Floats
    U: Floats
    rate: float
    workers: int

    @classmethod
    def build(cls, X: Floats, h: float, lam: float, results: int, workers: int | None) -> "_System":
        n, lam, workers = len(X), real("lam", lam, low=0), worker_count(workers)
        size = 4 * n * n + 8 * (results + workers * n * LANES)
        require_memory(f"Kernel ridge on {n:,} points", size)
        rate = gaussian_rate(h)
        system = cls(X, factor(X, rate, lam, workers), rate, workers)
        # The eigenvalues lie between lam and n + lam, which usually settles the matter.
        if n > lam * _MAX_CONDITION and not system.condition(lam) < _MAX_CONDITION:
            raise ValueError(
                f"K + lam·I is too ill-conditioned to solve with lam={lam:g}; "
                f"any lam above {n / _MAX_CONDITION:.3g} will do"
            )
        return system

    def condition(self, lam: float) -> float:
        """The largest row sum, times the norm of the inverse as inverse iteration finds it."""
        n = len(self.X)
        probes = np.random.default_rng(0).standard_normal((n, LANES))
        with np.errstate(all="ignore"):  # a failed factorization gives NaN
            for _ in range(3):
                probes = self.coefficients(probes / np.linalg.norm(probes, axis=0))
            inverse_norm = np.linalg.norm(probes, axis=0).max()
            return float((self.combine(self.X, np.ones((n, 1))).max() + lam) * inverse_norm)

    def coefficients(self, Y: Floats) -> Floats:
        """(K + λI)⁻¹ Y."""
        alpha = np.empty_like(Y)
        map_chunks(
            lambda span: _solve_columns(self.U, Y, *span, alpha),
            block_spans(Y.shape[1], len(Y) ** 2, self.workers),
            self.workers,
        )
        return alpha

    def combine(self, Q: Floats, Y: Floats, U: Floats | None = None) -> Floats:
        """K(Q, X) Y, or K(Q, X) (U′U)⁻¹ Y if U is given."""
        (n, d), out = self.X.shape, np.zeros((len(Q), Y.shape[1]))
        sources, targets = np.arange(n), np.arange(len(Q))
        inverted = self.U[:0] if U is None else U

        def run(span: tuple[int, int]) -> None:
            part = targets[span[0] * LANES : span[1] * LANES]
            _combine(self.X, sources, Q, part, self.rate, inverted, Y, out)

        cost = n * (10 + d + Y.shape[1]) + 2 * len(inverted)
        map_chunks(run, block_spans(len(Q), cost, self.workers), self.workers)
        return out


@kernel
def _solve_columns(U: Floats, Y: Floats, first: int, stop: int, alpha: Floats) -> None:
    n, outputs = Y.shape
    tile = new_tile(-(-n // LANES) * LANES)
    for column in range(first * LANES, stop * LANES, LANES):
        count = min(LANES, outputs - column)
        tile[:] = 0.0
        for j in range(n):
            for lane in range(count):
                tile[j * LANES + lane] = Y[j, column + lane]
        solve(U, tile)
        for j in range(n):
            for lane in range(count):
                alpha[j, column + lane] = tile[j * LANES + lane]


@kernel
def _combine(
    X: Floats,
    sources: Integers,
    Q: Floats,
    targets: Integers,
    rate: float,
    U: Floats,
    Y: Floats,
    out: Floats,
) -> None:
    n, d = X.shape
    block, weights = new_tile(d), new_tile(-(-n // LANES) * LANES)
    spare = new_tile(SPARE_ROWS)
    for first in range(0, len(targets), LANES):
        part = targets[first : first + LANES]
        fill_block(Q, part, block)
        kernel_rows(X, n, block, rate, weights)
        if len(U):
            weights[n * LANES :] = 0.0
            solve(U, weights)
        for j in range(0, n, DEPTH):
            add_weighted(weights[j * LANES :], Y, sources[j : j + DEPTH], out, part, spare)
