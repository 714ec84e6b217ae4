"""Whole searches in one compiled call, for the simulators and for small jobs."""

import numpy as np

from coverhart.sims.costs import WORTH_A_THREAD, estimate
from coverhart.sims.duplicates import has_many_copies
from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.jit import kernel
from coverhart.sims.kdsearch import locate, search_tree, sort_by_home, tree_scratch
from coverhart.sims.kdtree import empty_tree, enclose, grow, reset
from coverhart.sims.lattice import empty_lattice, fit_frame, round_points
from coverhart.sims.metric import NO_PERIOD
from coverhart.sims.pointers import at, variable
from coverhart.sims.scan import scan_sets
from coverhart.sims.screen import screen_plan, search_screen
from coverhart.sims.space import is_tame


def search_small(
    X: Floats, Q: Floats, k: int, norm: int, leave_out: bool
) -> tuple[Floats, Integers] | None:
    """Return (distances, rows) if the job is short and its coordinates need no care."""
    m = len(Q)
    if m * k > 2**15:
        return None
    distances, rows = np.empty((1, m, k)), np.empty((1, m, k), np.int64)
    done = search_sets(X[None], Q[None], norm, NO_PERIOD, leave_out, True, distances, rows)
    return (distances[0], rows[0]) if done else None


@kernel
def search_sets(
    X: Floats,
    Q: Floats,
    norm: int,
    period: Floats,
    leave_out: bool,
    cautious: bool,
    distances: Floats,
    rows: Integers,
) -> bool:
    """Search X (sets, n, d) for Q (sets, m, d), set by set, by the method that should be fastest.

    If `cautious`, decline and return False when the job is long or the coordinates need care.
    """
    (sets, n, d), (_, m, k), zero = X.shape, rows.shape, variable(0)
    costs = estimate(n, m, d, k + leave_out, norm, period)
    on_tree, by_brute = costs.build + costs.descend, min(costs.scan, costs.screen)
    if cautious and not (
        min(on_tree, by_brute) < WORTH_A_THREAD
        and is_tame(at(X, 0), X.size)
        and is_tame(at(Q, 0), Q.size)
        and not (m >= 32 and has_many_copies(X[0]))
    ):
        return False
    if on_tree < by_brute:
        tree, scratch = empty_tree(n, d), tree_scratch(k + 1)
        homes, turns = np.empty(m, np.int32), np.empty(m, np.int32)
        counts = np.empty(tree.axes.size, np.int32)
        for s in range(sets):
            grow(tree, X[s], reset(tree), costs.finest, variable(True), zero)
            enclose(tree)
            locate(tree, Q[s], homes)
            sort_by_home(homes, counts, turns)
            search_tree(
                tree, Q[s], homes, turns, norm, period, leave_out, distances[s], rows[s], scratch
            )
    elif costs.scan < costs.screen:
        scan_sets(X, Q, norm, period, distances, rows, np.empty(8 * d + 16))
    else:
        lattice, plan = empty_lattice(n, d), screen_plan(n, d, k + 1)
        for s in range(sets):
            fit_frame(lattice, X[s], norm, period)
            round_points(lattice, X[s], zero, n, period.size > 0)
            search_screen(
                lattice, X[s], Q[s], zero, m, norm, period, leave_out, distances[s], rows[s], plan
            )
    return True
