"""Local smoothers: kernel-weighted means and kernel-weighted least-squares planes.

A training point at distance r from the query has the weight exp(−r²/2h²) under the "gaussian"
kernel. Under "epanechnikov" it has 1 − (r/h)² and under "box" it has 1 if r <= h, and otherwise 0.
"""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from coverhart.sims.inputs import Floats, one_of, points, positive, require_memory, responses
from coverhart.sims.localfit import (
    BOX,
    EMPTY,
    EPANECHNIKOV,
    GAUSSIAN,
    REMOTE,
    SINGULAR,
    fit_blocks,
)
from coverhart.sims.threads import map_chunks, worker_count
from coverhart.sims.tiles import (
    LANES,
    block_spans,
    gaussian_rate,
    in_safe_units,
    magnitude,
    safe_scale,
)
from coverhart.sims.windows import lay_out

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
    depend on the units or the offset of X.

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
    n, d = X.shape
    y, Q = responses(y, n), points("Q", Q, d)
    shape, workers = _SHAPES[one_of("kernel", kernel, _SHAPES)], worker_count(workers)
    X, Q, h, size = in_safe_units(X, Q, positive("h", h))
    Y = y.reshape(n, -1)
    m, outputs, terms = len(Q), Y.shape[1], d + 1 if slopes else 1
    require_memory("This fit", 8 * (m * outputs + n * (d + 2) + workers * 2 * LANES * terms**2))
    out = np.zeros((m, outputs))
    if out.size:
        cost = (15 if shape == GAUSSIAN else 5) + d + terms**2 + outputs
        radius = 10 * h if shape == GAUSSIAN else h
        if slopes and d <= 3 and min(n, m) > 500:
            radius = 0  # the search for centers gains from sorting at any bandwidth
        order, query_order, homes, X, boxes = lay_out(X, Q, radius, cost, workers)
        first = Y[:, 0].take(order) if boxes.size else np.ascontiguousarray(Y[:, 0])
        y_scale = safe_scale(magnitude(first))
        data = X, boxes, order, first if y_scale == 1 else first * y_scale, Y, Q
        settings = shape, terms, h, gaussian_rate(h), size

        def fit(span: tuple[int, int]) -> list[int]:
            troubles = np.zeros(len(_TROUBLES), np.int64)
            queries = query_order[span[0] * LANES : span[1] * LANES], homes[span[0] : span[1]]
            fit_blocks(*data, *queries, *settings, out, troubles)
            return list(troubles.tolist())

        chunks = block_spans(m, n * cost, workers)
        for trouble, counts in enumerate(zip(*map_chunks(fit, chunks, workers), strict=True)):
            if any(counts):
                message = f"{sum(counts)} of {m} queries {_TROUBLES[trouble]}; try a larger h"
                warnings.warn(message, RuntimeWarning, stacklevel=3)
        if outputs == 1 and y_scale != 1:
            out /= y_scale
    return out.reshape(m, *y.shape[1:])
