"""Fixed quadrature rules, as (nodes, weights), for the distributions that the formulas average."""

import functools
import math

import numpy as np
from numpy.polynomial.legendre import leggauss
from numpy.typing import ArrayLike

from coverhart.theory.arguments import Floats

_legendre = functools.cache(leggauss)


def panels(edges: ArrayLike, order: int = 12) -> tuple[Floats, Floats]:
    """Gauss-Legendre nodes and weights between consecutive edges, which may come in any order."""
    cuts = np.unique(np.asarray(edges, dtype=np.float64))
    nodes, weights = _legendre(order)
    half = np.diff(cuts)[:, None] / 2
    return (cuts[:-1, None] + half * (1 + nodes)).ravel(), (half * weights).ravel()


def graded(finest: float, reach: float) -> Floats:
    """Edges from 0 to `reach` that halve toward 0 until they resolve a step of width `finest`."""
    halvings = math.ceil(math.log2(max(reach / finest, 2)))
    return np.append(reach * 0.5 ** np.arange(halvings + 1), 0.0)


def normalized(weights: Floats, log_density: Floats) -> Floats:
    """Weights for a density known up to a constant, which spares constants that overflow."""
    mass: Floats = weights * np.exp(log_density - log_density.max())
    return mass / float(mass.sum())


def chi_range(degrees: int) -> tuple[float, float]:
    """An interval that holds the length of a standard normal vector with chance 1 - 1e-13."""
    return max(0.0, math.sqrt(degrees) - 6.5), math.sqrt(degrees) + 6.5


def neighbor_mass(n: int, rank: int, log_kinks: ArrayLike = ()) -> tuple[Floats, Floats]:
    """Nodes ln u and weights for u ~ Beta(rank, n - rank + 1), with u = 1 at rank n + 1.

    u is the probability mass of the ball that reaches the neighbor of that rank. The rule works
    in logit u, where the density is a smooth bump of known place and width for every n, and so
    is any power of u. `log_kinks` are the values of ln u at which the integrand is not smooth.
    """
    if rank > n:
        return np.zeros(1), np.ones(1)
    a, b = float(rank), float(n - rank + 1)
    mode = math.log(a / b)
    steps = np.array([0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 35]) * math.sqrt(1 / a + 1 / b)
    edges = np.clip(np.concatenate([-steps, steps]), -35, 35)
    kinks = np.asarray(log_kinks, dtype=np.float64)
    kinks = kinks[kinks < 0]
    kinks = np.clip(kinks - np.log(-np.expm1(kinks)) - mode, edges.min(), edges.max())
    shift, weights = panels(np.concatenate([edges, kinks]))
    # Taken relative to the mode, since a ln u + b ln(1 - u) loses a digit with each digit of n.
    log_density = -a * np.log1p(b / (a + b) * np.expm1(-shift))
    log_density -= b * np.log1p(a / (a + b) * np.expm1(shift))
    weights = normalized(weights, log_density)
    keep = weights > 1e-22
    return -np.logaddexp(0, -(mode + shift[keep])), weights[keep]
