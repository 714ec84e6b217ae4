"""Rough running times of the search methods, in nanoseconds. They decide speed, never answers."""

import math
from typing import NamedTuple

from coverhart.sims.inputs import Floats
from coverhart.sims.kdtree import LEAF
from coverhart.sims.metric import EUCLIDEAN


class Costs(NamedTuple):
    scan: float
    screen: float
    build: float
    descend: float  # all queries on the tree, for points that fill their d dimensions
    finest: int  # with few queries, runs of this many leaves are not worth splitting


def estimate(n: int, m: int, d: int, k: int, norm: int, period: Floats) -> Costs:
    wraps = period.size > 0
    scan = 10 + -(-m // 8) * (10 + 2 * d + (n + 2) * (0.4 + d * (0.35 if wraps else 0.22)))
    pair = 0.025 + d * (0.004 if norm == EUCLIDEAN and not wraps else 0.008)
    if wraps and period.max() > 1.25 * period.min():
        pair += 0.2 * d  # the lattice bound is loose, so most points get measured
    screen = (
        100 + n * (0.5 + 0.3 * d) + m * (n * pair + 50 + d + (k > 1) * (100 + k * (12 + 0.3 * d)))
    )
    leaves = n / LEAF
    finest = 1 if d > 4 else 1 << min(3, int(n / (8 * m * d + 1)).bit_length() >> 1)
    build = 50 + n * (1.0 * math.log2(1 + leaves / finest) + 1.5 + 0.9 * d)
    visits = min(
        1.1 * leaves + 1, 2 + finest + (1 + k / 16) * 1.65 ** min(d, 64) * (1 + (k > 1) * d / 8)
    )
    descend = m * (10 + visits * visit_cost(n, d) + (k > 1) * (60 + 14 * k))
    return Costs(scan if k == 1 else math.inf, screen, build, descend, finest)


def visit_cost(n: int, d: int) -> float:
    """The time to read one leaf or node of the tree."""
    return 6 + d * (1.8 if n * d < 2**17 else 3.0)
