"""Local smoothers: kernel-weighted means and kernel-weighted least-squares planes.

A training point at distance r from the query has the weight exp(−r²/2h²) under the "gaussian"
kernel. Under "epanechnikov" it has 1 − (r/h)² and under "box" it has 1 if r <= h, and otherwise 0.
"""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from coverhart.sims.inputs import Floats, one_of, points, positive, require_memory, responses
from coverhart.sims.smoothing.leafsums import power_sums
from coverhart.sims.smoothing.localfit import (
    EMPTY,
    REMOTE,
    SINGULAR,
    Job,
    fit_blocks,
)
from coverhart.sims.smoothing.localsums import BOX, EPANECHNIKOV, GAUSSIAN
from coverhart.sims.smoothing.tiles import (
    LANES,
    block_spans,
    gaussian_rate,
    in_safe_units,
    magnitude,
    safe_scale,
)
from coverhart.sims.smoothing.windows import lay_out
from coverhart.sims.threads import map_chunks, worker_count

_SHAPES = {"gaussian": GAUSSIAN, "epanechnikov": EPANECHNIKOV, "box": BOX}
_TROUBLES = {
    EMPTY: "have an empty window, so their fits are NaN",
    SINGULAR: "have a singular local linear fit, so they get the local mean",
    REMOTE: "are so many bandwidths from the data that rounding affects their weights",
}


def nadaraya_watson(
    X: ArrayLike,
    y: ArrayLike,
    Q: ArrayLike,
    h: float,
    kernel: str = "gaussian",
    *,
    workers: int | None = None,
) -> Floats:
    """Return the weighted mean Σ wᵢ yᵢ / Σ wᵢ at each query.

    X is (n, d) and Q is (m, d); a 1-D array is one feature. y is (n,) or (n, outputs), and the
    result is (m,) or (m, outputs). All outputs share their weights, and y = np.eye(n) returns those
    weights. `kernel` is "gaussian", "epanechnikov" or "box", of bandwidth `h`.

    A query with no point of positive weight gets NaN, with a RuntimeWarning. Gaussian weights never
    vanish: far from the data the fit is the nearest point's response, with a warning if several
    points share the weight from over 1e5 bandwidths away. Gaussian weights that sum to less than
    2⁻⁵³ of the largest may be left out. `h` must be at least 1e-100 of the largest coordinate.
    The result does not depend on `workers`, and memory is linear in the inputs and the result.

    >>> nadaraya_watson([0, 1, 2], [5, 6, 10], [0.5, 2], h=1, kernel="box")
    array([5.5, 8. ])
    """
    return _smooth(X, y, Q, h, kernel, workers, slopes=False)


def local_linear(
    X: ArrayLike,
    y: ArrayLike,
    Q: ArrayLike,
    h: float,
    kernel: str = "gaussian",
    *,
    workers: int | None = None,
) -> Floats:
    """Return, at each query q, the a that minimizes Σ wᵢ (yᵢ − a − b·(xᵢ − q))² along with b.

    Shapes, kernels, empty windows and limits are as for `nadaraya_watson`. A linear function is
    reproduced exactly, at a boundary too. The cost of each weight grows as d².

    If the weighted points do not span all d directions, or so barely that under six digits of the
    fit would be right, the query gets the weighted mean, with a RuntimeWarning. That test does not
    depend on the units or the offset of X. Digits are relative to the largest |y| in the window.

    >>> local_linear([0, 1, 2], [1, 3, 5], [0, 3], h=1).round(12)
    array([1., 7.])
    """
    return _smooth(X, y, Q, h, kernel, workers, slopes=True)


def _smooth(
    X: ArrayLike,
    y: ArrayLike,
    Q: ArrayLike,
    h: float,
    kernel: str,
    workers: int | None,
    *,
    slopes: bool,
) -> Floats:
    X = points("X", X)
    y, Q, h = responses(y, len(X)), points("Q", Q, X.shape[1]), positive("h", h)
    shape, workers = _SHAPES[one_of("kernel", kernel, _SHAPES)], worker_count(workers)
    terms = X.shape[1] + 1 if slopes else 1
    fits, counts = _fit(X, y.reshape(len(X), -1), Q, h, shape, terms, workers)
    for trouble, count in enumerate(counts):
        if count:
            message = f"{count} of {len(Q)} queries {_TROUBLES[trouble]}; try a larger h"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
    return fits.reshape(len(Q), *y.shape[1:])


def _fit(
    X: Floats, Y: Floats, Q: Floats, h: float, shape: int, terms: int, workers: int
) -> tuple[Floats, list[int]]:
    """Return the fits, of shape (m, outputs), and how many queries had each kind of trouble."""
    (n, d), m, outputs = X.shape, len(Q), Y.shape[1]
    require_memory("This fit", 8 * (m * outputs + n * (d + 3) + workers * 2 * LANES * terms**2))
    out = np.zeros((m, outputs))
    if not out.size:
        return out, []
    X, Q, h, size = in_safe_units(X, Q, h)
    cost = (15 if shape == GAUSSIAN else 5) + d + terms**2 + outputs
    radius = 10 * h if shape == GAUSSIAN else h
    if (d == 1 or 1 < terms <= 4) and n > 500 and m > 100:
        radius = 0  # whole leaves and the search for centers gain from sorting at any bandwidth
    order, query_order, homes, X, boxes = lay_out(X, Q, radius, cost, workers)
    y = Y[:, 0].take(order) if boxes.size else np.ascontiguousarray(Y[:, 0])
    # Several outputs meet only normalized weights, so their sums cannot overflow or vanish.
    y_scale = safe_scale(magnitude(y)) if outputs == 1 else 1.0
    if y_scale != 1:
        y = y * y_scale
    powers = power_sums(X, y, shape) if d == 1 and boxes.size else np.empty((0, 0, 0))
    if len(powers) and outputs == 1:
        cost //= 8  # most leaves are added whole, or else skipped
    job = Job(X, boxes, order, y, powers, Y, Q, out, shape, terms, h, gaussian_rate(h), size)

    def fit(span: tuple[int, int]) -> list[int]:
        (first, stop), troubles = span, np.zeros(len(_TROUBLES), np.int64)
        fit_blocks(job, query_order[first * LANES : stop * LANES], homes[first:stop], troubles)
        return list(troubles.tolist())

    counts = map_chunks(fit, block_spans(m, n * cost, workers), workers)
    if y_scale != 1:
        out /= y_scale
    return out, [sum(kind) for kind in zip(*counts, strict=True)]
