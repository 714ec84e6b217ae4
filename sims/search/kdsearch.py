"""Search a kd-tree: start in the query's own leaf, then climb, entering boxes nearest first."""

import math

import numpy as np

from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.native import simd
from coverhart.sims.native.jit import inlined, kernel, shared
from coverhart.sims.native.pointers import (
    Pointer,
    Rows,
    aligned,
    at,
    iota,
    prefetch,
    read,
    variable,
    write,
)
from coverhart.sims.search.kdtree import FAN, FAN_BITS, LEAF, LEVELS, Tree
from coverhart.sims.search.metric import EUCLIDEAN, Metric, add_axis, add_interval, metric_of
from coverhart.sims.search.shortlist import (
    ROUNDING,
    UNBOUNDED,
    Shortlist,
    append,
    emit,
    shortlist_in,
    shortlist_size,
    tighten,
)

FEW = 6  # up to this k, a leaf's k-th best is found directly
AHEAD = 8  # queries to prefetch


@shared
def tree_scratch(k: int) -> Floats:
    return np.empty(LEVELS * (FAN + 3) + 16 + shortlist_size(k))


@kernel
def locate(tree: Tree, Q: Floats, homes: Rows) -> None:
    """Find the leaf that each query falls in."""
    d, leaves, axes, planes = tree.d, tree.axes.size, at(tree.axes, 0), at(tree.planes, 0)
    top = 1
    while 2 * top < leaves:
        top *= 2
    for start in range(0, homes.size, 64):
        queries, found, count = at(Q, start * d), at(homes, start), min(64, homes.size - start)
        for i in range(count):
            found[i] = 0
        half = top
        while half:  # a level at a time, so that many queries' loads are in flight
            for i in range(count):
                right = found[i] + half if found[i] + half < leaves else 0  # plane 0 is infinite
                found[i] = right if queries[i * d + axes[right]] > planes[right] else found[i]
            half >>= 1


@kernel
def sort_by_home(homes: Rows, counts: Rows, turns: Rows) -> None:
    """Order the queries by leaf, so that each finds its points in the cache."""
    leaves, starts, order = at(homes, 0), at(counts, 0), at(turns, 0)
    for leaf in range(counts.size):
        starts[leaf] = 0
    for i in range(homes.size):
        starts[leaves[i]] += 1
    total = 0
    for leaf in range(counts.size):
        starts[leaf], total = total, total + starts[leaf]
    for i in range(homes.size):
        order[starts[leaves[i]]] = i
        starts[leaves[i]] += 1


@kernel
def search_tree(
    tree: Tree,
    Q: Floats,
    homes: Rows,
    turns: Rows,
    norm: int,
    period: Floats,
    leave_out: bool,
    distances: Floats,
    rows: Integers,
    scratch: Floats,
    budget: float,
) -> int:
    """Answer the queries listed in `turns`, and return how many were answered.

    No query is begun once more than `budget` leaves and nodes have been read.
    """
    n, d, k = tree.n, tree.d, rows.shape[1]
    metric, order = metric_of(norm, d, period), at(tree.order, 0)
    columns = aligned(at(tree.columns, 0), np.float64)
    boxes = aligned(at(tree.boxes, 0), np.float64)
    # For each level: the bounds of the open node's children, the first of those children, how
    # many boxes the level has, and where they start.
    gaps = aligned(at(scratch, 0), np.float64)
    firsts = aligned(at(gaps, LEVELS * FAN), np.int64)
    counts, starts = at(firsts, LEVELS), at(firsts, 2 * LEVELS)
    best = shortlist_in(at(gaps, LEVELS * (FAN + 3)), k + leave_out, norm == EUCLIDEAN)
    depth, counts[0], starts[0] = 0, tree.axes.size, 0
    while counts[depth] > 1:
        counts[depth + 1] = (counts[depth] + FAN - 1) >> FAN_BITS
        starts[depth + 1] = starts[depth] + counts[depth + 1]
        depth += 1

    # On a line the leaves do not overlap, and the neighbors usually lie well inside the first one.
    on_line = d == 1 and tree.finest == 1 and not metric.wraps
    visits, turn, leaves = 0, at(turns, 0), at(homes, 0)
    for t in range(turns.size):
        if visits > budget:
            return t
        later = turn[min(t + AHEAD, turns.size - 1)]
        prefetch(at(Q, 0), later * d)
        prefetch(leaves, later)
        for j in range(0, min(k, 32) + 7, 8):
            prefetch(at(distances, min(j, k - 1)), later * k)
            prefetch(at(rows, min(j, k - 1)), later * k)
        i = turn[t]
        query, home = at(Q, i * d), leaves[i]
        count, bound, crowded = variable(0), UNBOUNDED, best.k if best.k > FEW else 2 * FEW + 2
        entry, level, climbed = home, -1, 0
        while True:
            visits += 1
            if level < 0:
                block, held = at(columns, entry * d * LEAF), at(order, entry * LEAF)
                count, bound = _scan(
                    metric, query, block, held, n - entry * LEAF, best, count, bound
                )
                if count >= crowded:
                    count, bound = tighten(best, count, bound)
                    crowded = count + best.k // 2 + 4
                level = 0
                if on_line and climbed == 0:
                    ends = at(boxes, (home >> FAN_BITS) * 2 * FAN + home % FAN)
                    if min(query[0] - ends[0], ends[FAN] - query[0]) > bound:
                        break
            else:
                node = at(boxes, (starts[level] + entry) * d * 2 * FAN)
                firsts[level] = entry * FAN
                power = simd.splat(0.0, FAN)
                for j in range(d):
                    low, high = read(node, 2 * j * FAN, FAN), read(node, (2 * j + 1) * FAN, FAN)
                    power = add_interval(metric, power, low - query[j], high - query[j], j)
                power = simd.where(iota(FAN) < counts[level] - entry * FAN, power, math.inf)
                searched = iota(FAN) == (home >> (FAN_BITS * level)) - entry * FAN
                write(gaps, level * FAN, simd.where(searched, math.inf, power))
            while level < climbed and not simd.bits(read(gaps, level * FAN, FAN) <= bound):
                level += 1
            if level < climbed:
                power = read(gaps, level * FAN, FAN)
                child = simd.lowest_bit(simd.bits(power == simd.smallest(power)))
                write(gaps, level * FAN, simd.where(iota(FAN) == child, math.inf, power))
                entry, level = firsts[level] + child, level - 1
            elif climbed < depth:
                climbed += 1
                entry = home >> (FAN_BITS * climbed)
            else:
                break
        if count > best.k + best.k // 4 + 8:
            count, bound = tighten(best, count, bound)
        emit(best, count, i if leave_out else -1, at(distances, i * k), at(rows, i * k))
    return turns.size


@inlined
def _scan(
    metric: Metric,
    query: Pointer,
    block: Pointer,
    rows: Pointer,
    size: int,
    best: Shortlist,
    count: int,
    bound: float,
) -> tuple[int, float]:
    """Offer a leaf's first `size` points to the shortlist, and return its count and bound."""
    power = simd.splat(0.0, LEAF)
    if size < LEAF:
        power = simd.where(iota(LEAF) < size, power, math.inf)
    for j in range(metric.d):
        power = add_axis(metric, power, read(block, j * LEAF, LEAF) - query[j], j)
    if best.k <= FEW:
        least = simd.smallest(power)
        if best.k == 1 and least * (ROUNDING * ROUNDING * ROUNDING) < bound:
            count = 0
        if bound == UNBOUNDED or best.k == 1:
            for _ in range(best.k - 1):
                least = simd.smallest(simd.where(power > least, power, math.inf))
            bound = min(bound, least * ROUNDING)
        inside = simd.bits(power <= bound)
        write(best.spare_powers, 0, power)
        while True:
            place = simd.lowest_bit(inside) % LEAF
            best.powers[count], best.rows[count] = best.spare_powers[place], rows[place]
            count += inside != 0
            inside &= inside - 1
            if not inside:
                break
    elif simd.bits(power <= bound):
        write(best.spare_powers, 0, power)
        for i in range(0, LEAF, 8):
            count = append(best, count, read(best.spare_powers, i, 8), read(rows, i, 8), bound)
    return count, bound
