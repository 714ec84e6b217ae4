"""Learned distances: maps after which nearest neighbors tend to share a label.

Both maps act on standardized features, and minimize `neighbor_loss` plus penalty·‖θ‖²/n over their
parameters θ, by L-BFGS from a seeded start. The loss is not convex, so the minimum may be local.
Score a map on fresh points: it has seen the labels of the rows that it was trained on.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from coverhart.sims.estimators.labels import encode
from coverhart.sims.estimators.neighborloss import neighbor_loss
from coverhart.sims.inputs import Floats, Seed, points, real, whole
from coverhart.sims.streams import normals


@dataclass(frozen=True, eq=False)
class LinearMetric:
    """The map x ↦ s·weights, where s = (x − center) / spread. `loss` is its training objective."""

    center: Floats
    spread: Floats
    weights: Floats
    loss: float

    def transform(self, X: ArrayLike) -> Floats:
        """Map (rows, d) to (rows, dimensions), where the learned distance is the Euclidean one."""
        return _standardized(X, self.center, self.spread) @ self.weights


@dataclass(frozen=True, eq=False)
class NetworkMetric:
    """The map x ↦ √(1 + (s·inner + bias)²)·outer, where s = (x − center) / spread.

    √(1 + u²) is a smooth |u|, and so a smooth rectifier apart from a linear term. `loss` is the
    training objective.
    """

    center: Floats
    spread: Floats
    inner: Floats
    bias: Floats
    outer: Floats
    loss: float

    def transform(self, X: ArrayLike) -> Floats:
        """Map (rows, d) to (rows, dimensions), where the learned distance is the Euclidean one."""
        inputs = _standardized(X, self.center, self.spread) @ self.inner + self.bias
        return np.hypot(1.0, inputs) @ self.outer


def learn_linear_metric(
    X: ArrayLike,
    y: ArrayLike,
    *,
    dimensions: int = 4,
    penalty: float = 10.0,
    iterations: int = 100,
    seed: Seed = 0,
) -> LinearMetric:
    """Learn a linear map to min(d, `dimensions`) coordinates, which is a Mahalanobis distance.

    X is (n, d), and y holds n labels of any type, in at least two classes. The names of the labels
    do not matter, nor the units and offset of any feature; a constant feature is ignored. A larger
    `penalty` overfits less. If it outweighs the signal and shrinks the map to a point, as it can in
    small samples, it is quartered, up to four times. Each of the `iterations` takes time of the
    order of n², and memory is linear in n.
    """
    S, center, spread, classes = _training_set(X, y)
    d = S.shape[1]
    k = min(whole("dimensions", dimensions), d)
    start = normals(d * k, seed=seed, workers=1) / math.sqrt(d * k)
    theta, loss = _train(lambda t: linear_loss(t, S, classes), start, len(S), penalty, iterations)
    return LinearMetric(center, spread, theta.reshape(d, k), loss)


def learn_network_metric(
    X: ArrayLike,
    y: ArrayLike,
    *,
    hidden: int = 32,
    dimensions: int = 2,
    penalty: float = 2.0,
    iterations: int = 200,
    seed: Seed = 0,
) -> NetworkMetric:
    """Learn a network with one layer of `hidden` units and `dimensions` outputs.

    It can find structure that no linear map can, such as a label that depends on the radius; that
    needs at least one hidden unit for each feature. The rest is as for `learn_linear_metric`.
    """
    S, center, spread, classes = _training_set(X, y)
    d, hidden, k = S.shape[1], whole("hidden", hidden), whole("dimensions", dimensions)
    start = normals((d + 1 + k) * hidden, seed=seed, workers=1)
    inner, _, outer = _layers(start, d, hidden)
    inner /= math.sqrt(d)
    outer /= math.sqrt(hidden)
    theta, loss = _train(
        lambda t: network_loss(t, S, classes, hidden), start, len(S), penalty, iterations
    )
    return NetworkMetric(center, spread, *_layers(theta, d, hidden), loss)


def linear_loss(theta: Floats, S: Floats, classes: Floats) -> tuple[float, Floats]:
    """The neighbor loss of the linear map with flat parameters `theta`, and its gradient."""
    loss, gradient = neighbor_loss(S @ theta.reshape(S.shape[1], -1), classes)
    return loss, (S.T @ gradient).reshape(-1)


def network_loss(theta: Floats, S: Floats, classes: Floats, hidden: int) -> tuple[float, Floats]:
    """The neighbor loss of the network with flat parameters `theta`, and its gradient."""
    inner, bias, outer = _layers(theta, S.shape[1], hidden)
    inputs = S @ inner + bias
    units = np.sqrt(1 + inputs * inputs)
    loss, gradient = neighbor_loss(units @ outer, classes)
    back = gradient @ outer.T * inputs / units
    return loss, np.concatenate([S.T @ back, back.sum(axis=0), units.T @ gradient], axis=None)


def _layers(theta: Floats, d: int, hidden: int) -> tuple[Floats, Floats, Floats]:
    """Views of the inner weights, the bias and the outer weights."""
    first, outer = theta[: (d + 1) * hidden].reshape(d + 1, hidden), theta[(d + 1) * hidden :]
    return first[:d], first[d], outer.reshape(hidden, -1)


def _train(
    loss: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    n: int,
    penalty: float,
    iterations: int,
) -> tuple[Floats, float]:
    strongest = real("penalty", penalty, low=0) / n
    options: Any = {"maxiter": whole("iterations", iterations, high=10**6), "ftol": 1e-7}

    def objective(theta: Floats, decay: float) -> tuple[float, Floats]:
        value, gradient = loss(theta)
        return value + decay * float(theta @ theta), gradient + 2 * decay * theta

    collapsed = loss(np.zeros_like(start))[0]
    for decay in dict.fromkeys(strongest / 4**i for i in range(5)):
        best = minimize(objective, start, (decay,), "L-BFGS-B", jac=True, options=options)
        if abs(loss(best.x)[0] - collapsed) > 1e-4:
            break
    return best.x, float(best.fun)


def _training_set(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the standardized X, its center and spread, and a class number for each row."""
    X = points("X", X)
    classes = encode(y, len(X))[1].astype(np.float64)
    if classes.min() == classes.max():
        raise ValueError("y must have at least two classes to learn a metric from")
    # Through the range first, so that no square overflows or vanishes.
    low, high = X.min(axis=0), X.max(axis=0)
    middle, radius = low / 2 + high / 2, np.where(low < high, high / 2 - low / 2, 1.0)
    unit = (X - middle) / radius
    center = middle + radius * unit.mean(axis=0)
    spread = np.where(low < high, radius * unit.std(axis=0), math.inf)
    return _standardized(X, center, spread), center, spread, classes


def _standardized(X: ArrayLike, center: Floats, spread: Floats) -> Floats:
    return (points("X", X, len(center)) - center) / spread
