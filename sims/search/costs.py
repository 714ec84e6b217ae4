"""Rough running times of the search methods, in nanoseconds. They decide speed, never answers."""

import math
from typing import NamedTuple

from coverhart.sims.inputs import Floats
from coverhart.sims.native.jit import shared
from coverhart.sims.native.lowering import AVX512
from coverhart.sims.search.kdtree import LEAF
from coverhart.sims.search.metric import EUCLIDEAN

# Narrower vectors slow the arithmetic of brute force more than the branches of a tree.
WIDTH = 1.0 if AVX512 else 2.0
# Work below which waking a thread does not pay.
WORTH_A_THREAD = 1.5e5


class Costs(NamedTuple):
    sweep: float
    scan: float
    screen: float
    build: float
    descend: float  # all queries on the tree, for points that fill their d dimensions
    keep: float  # the part of that which goes to keeping the k best
    visit: float  # reading one leaf or node
    finest: int  # with few queries, runs of this many leaves are not worth splitting


@shared
def estimate(
    n: int, m: int, d: int, k: int, norm: int, period: Floats, width: float = WIDTH
) -> Costs:
    """Formulas fitted to timings of each method, on uniform and Gaussian points."""
    shortest, longest = math.inf, 0.0
    for length in period:
        shortest, longest = min(shortest, length), max(longest, length)
    wraps = longest > 0
    scan = 5 + (m + 7) // 8 * (5 + 2 * d + (n + 2) * width * (0.4 + d * (0.35 if wraps else 0.22)))
    pair = width * (0.03 + d * (0.005 if norm == EUCLIDEAN and not wraps else 0.009))
    if longest > 1.25 * shortest:
        pair += 0.2 * d  # the lattice bound is loose, so most points get measured
    sift = 85 + d + (k > 1) * (50 + k * (9 + 0.2 * d) * math.log2(2 + n / 1024))
    screen = 100 + n * (0.5 + 0.3 * d) + m * (n * pair + sift)
    leaves, finest = n / LEAF, 1
    while finest < 8 and 32 * finest * finest * m * d * d < n:
        finest *= 2
    build = 50 + n * (math.log2(1 + leaves / finest) + 1.5 + 0.9 * d)
    crowd = (1 + k / 16) * math.exp(0.5 * min(d, 64)) * (1 + (k > 1) * d / 8)
    visit = 6 + d * (1.8 if n * d < 2**17 else 3.0) * (1.5 if wraps else 1.0)
    keep = m * (10 + (k > 1) * (20 + 12 * k))
    descend = keep + m * min(1.1 * leaves + 1, 2 + finest + crowd) * visit
    sweep = m * (40 + n * (0.6 + 0.075 * width * d) + (k > 1) * 6 * k * math.log2(2 * n / k))
    return Costs(sweep, scan if k == 1 else math.inf, screen, build, descend, keep, visit, finest)
