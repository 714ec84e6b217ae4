"""Whole searches in one compiled call, for the simulators and for small jobs."""

import math

import numpy as np

from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.native.jit import inlined, kernel
from coverhart.sims.native.pointers import at, variable
from coverhart.sims.search.costs import WORTH_A_THREAD, estimate
from coverhart.sims.search.duplicates import has_many_copies
from coverhart.sims.search.kdsearch import locate, search_tree, sort_by_home, tree_scratch
from coverhart.sims.search.kdtree import empty_tree, enclose, grow, reset
from coverhart.sims.search.lattice import empty_lattice, fit_frame, round_points
from coverhart.sims.search.metric import NO_PERIOD
from coverhart.sims.search.scan import scan_sets
from coverhart.sims.search.screen import screen_plan, search_screen
from coverhart.sims.search.space import is_tame
from coverhart.sims.search.sweep import sweep_points, sweep_scratch

_INTEGER = np.dtype(np.int64)
# A sweep waits on memory, so it stays on one thread, for as many nanoseconds as Ctrl-C can wait.
_LONGEST_SWEEP = 3e8


def search_small(
    X: Floats, Q: Floats, k: int, norm: int, leave_out: bool
) -> tuple[Floats, Integers] | None:
    """Return (distances, rows) if the job is short and its coordinates need no care."""
    shape = len(Q), k
    if len(Q) * k > 2**15:
        return None
    distances, rows = np.empty(shape), np.empty(shape, _INTEGER)
    done = search_sets(1, X, Q, norm, NO_PERIOD, leave_out, True, distances, rows)
    return (distances, rows) if done else None


@kernel
def search_sets(
    sets: int,
    X: Floats,
    Q: Floats,
    norm: int,
    period: Floats,
    leave_out: bool,
    cautious: bool,
    distances: Floats,
    rows: Integers,
) -> bool:
    """Search X (sets * n, d) for Q (sets * m, d), set by set, by the method expected to win.

    If `cautious`, decline and return False when the job is long or the coordinates need care.
    """
    if len(Q) == 0:
        return True
    n, m, d, k, zero = len(X) // sets, len(Q) // sets, X.shape[1], rows.shape[1], variable(0)
    costs = estimate(n, m, d, k + leave_out, norm, period)
    on_tree, by_brute = costs.build + costs.descend, min(costs.scan, costs.screen)
    if costs.sweep < min(on_tree, by_brute, _LONGEST_SWEEP):
        done, scratch = not cautious or is_tame(at(Q, 0), Q.size), sweep_scratch(m, k + 1)
        for s in range(sets):
            x, q, near, which = _set(s, n, m, X, Q, distances, rows)
            done = done and sweep_points(
                x, q, norm, period, leave_out, cautious, near, which, scratch
            )
        return done
    if cautious and not (
        min(on_tree, by_brute) < WORTH_A_THREAD
        and is_tame(at(X, 0), X.size)
        and is_tame(at(Q, 0), Q.size)
        and not (m >= 32 and has_many_copies(X))
    ):
        return False
    if on_tree < by_brute:
        tree, scratch = empty_tree(n, d, costs.finest), tree_scratch(k + 1)
        homes, turns = np.empty(m, np.int32), np.empty(m, np.int32)
        counts = np.empty(tree.axes.size, np.int32)
        for s in range(sets):
            x, q, near, which = _set(s, n, m, X, Q, distances, rows)
            grow(tree, x, reset(tree), tree.finest, variable(True), zero)
            enclose(tree)
            locate(tree, q, homes)
            sort_by_home(homes, counts, turns)
            search_tree(
                tree, q, homes, turns, norm, period, leave_out, near, which, scratch, math.inf
            )
    elif costs.scan < costs.screen:
        scan_sets(sets, X, Q, norm, period, distances, rows, np.empty(8 * d + 16))
    else:
        lattice, plan = empty_lattice(n, d), screen_plan(n, d, k + 1)
        for s in range(sets):
            x, q, near, which = _set(s, n, m, X, Q, distances, rows)
            fit_frame(lattice, x, q, norm, period)
            round_points(lattice, x, zero, n, period.size > 0)
            search_screen(lattice, x, q, zero, m, norm, period, leave_out, near, which, plan)
    return True


@inlined
def _set(
    s: int, n: int, m: int, X: Floats, Q: Floats, distances: Floats, rows: Integers
) -> tuple[Floats, Floats, Floats, Integers]:
    first, last = s * m, (s + 1) * m
    return X[s * n : (s + 1) * n], Q[first:last], distances[first:last], rows[first:last]
