"""Choose a search method, and run its kernels in short pieces on a thread pool."""

import math
from functools import partial

import numpy as np

from coverhart.sims.costs import WORTH_A_THREAD, Costs, estimate
from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.kdsearch import locate, search_tree, sort_by_home, tree_scratch
from coverhart.sims.kdtree import LEAF, Tree, empty_tree, enclose, grow, reset
from coverhart.sims.lattice import PANEL, Lattice, empty_lattice, fit_frame, round_points
from coverhart.sims.scan import scan_sets
from coverhart.sims.screen import screen_plan, search_screen
from coverhart.sims.serial import search_small
from coverhart.sims.space import Space, check_underflow
from coverhart.sims.threads import map_chunks, spans, worker_count

METHODS = ("auto", "tree", "brute")


class Index:
    """Answers queries on `space.X`. It builds what it needs on first use, and then keeps it."""

    def __init__(self, space: Space, method: str, workers: int | None) -> None:
        self.space, self.method, self.workers = space, method, workers
        self._tree: Tree | None = None
        self._lattice: Lattice | None = None

    def query(self, Q: Floats, k: int, leave_out: bool = False) -> tuple[Floats, Integers]:
        """Return distances and rows. With `leave_out`, query i may not have row i."""
        space, m = self.space, len(Q)
        if (
            self.method == "auto"
            and not space.period.size
            and (found := search_small(space.X, Q, k, space.norm, leave_out))
        ):
            return found
        distances, rows = np.empty((m, k)), np.empty((m, k), np.int64)
        costs = estimate(len(space.X), m, Q.shape[1], k + leave_out, space.norm, space.period)
        if self.method == "tree" or (
            self.method == "auto" and self._prefers_tree(Q, k + leave_out, costs)
        ):
            self._search_tree(Q, leave_out, distances, rows, costs)
        elif costs.scan < costs.screen:
            self._scan(Q, distances, rows, costs)
        else:
            self._search_screen(Q, leave_out, distances, rows, costs)
        if space.fragile:
            check_underflow(space.X, Q, distances, rows)
        return distances, rows

    def _prefers_tree(self, Q: Floats, k: int, costs: Costs) -> bool:
        """Clustered or flat data can favor the tree in any dimension; try it if that is cheap."""
        brute, build = min(costs.scan, costs.screen), 0 if self._tree else costs.build
        if build + costs.descend < brute:
            return True
        if build > brute / 4 or len(Q) < 256 or brute < WORTH_A_THREAD:
            return False
        sample = Q[:: len(Q) // 8][:8].copy()
        visits = self._search_tree(
            sample, False, np.empty((8, k)), np.empty((8, k), np.int64), costs._replace(descend=0)
        )
        return visits / 8 * len(Q) * costs.visit < brute

    def _threads(self, cost: float) -> int:
        return 1 if cost < WORTH_A_THREAD else worker_count(self.workers)

    def _pieces(self, m: int, k: int, threads: int) -> list[tuple[int, int]]:
        """Spans of queries that share out evenly, and end in a second even if nothing prunes."""
        longest = 2**32 // (self.space.X.size + 1024 * k)
        step = min(longest, m if threads == 1 else m // (16 * threads))
        return spans(
            m,
            max(-(-step // 128) * 128, 128)
            if longest > 16 and m >= 128 * threads
            else max(8, min(longest, -(-m // threads))),
        )

    def _build_tree(self, costs: Costs) -> Tree:
        X, threads = self.space.X, self._threads(costs.build)
        tree = empty_tree(*X.shape)
        leaves, size = len(tree.axes), reset(tree)
        piece = max(
            1, min(2**22 // (LEAF * X.shape[1]), size if threads == 1 else leaves // (2 * threads))
        )
        while size > piece:
            map_chunks(
                partial(grow, tree, X, size, size // 2, False), range(0, leaves, size), threads
            )
            size //= 2
        map_chunks(
            partial(grow, tree, X, size, costs.finest, True), range(0, leaves, size), threads
        )
        enclose(tree)
        return tree

    def _search_tree(
        self, Q: Floats, leave_out: bool, distances: Floats, rows: Integers, costs: Costs
    ) -> int:
        tree = self._tree = self._tree or self._build_tree(costs)
        (m, k), space, threads = rows.shape, self.space, self._threads(costs.descend)
        homes, turns = np.empty(m, np.int32), np.empty(m, np.int32)
        map_chunks(
            lambda s: locate(tree, Q[s[0] : s[1]], homes[s[0] : s[1]]), spans(m, 2**14), threads
        )
        sort_by_home(homes, np.empty(len(tree.axes), np.int32), turns)

        def work(span: tuple[int, int]) -> int:
            some, scratch = turns[span[0] : span[1]], tree_scratch(k + 1)
            return search_tree(
                tree, Q, homes, some, space.norm, space.period, leave_out, distances, rows, scratch
            )

        return sum(map_chunks(work, self._pieces(m, k, threads), threads))

    def _search_screen(
        self, Q: Floats, leave_out: bool, distances: Floats, rows: Integers, costs: Costs
    ) -> None:
        X, _, norm, period, *_ = self.space
        (n, d), (m, k), threads = X.shape, rows.shape, self._threads(costs.screen)
        lattice = self._lattice or empty_lattice(n, d)
        if self._lattice is None:
            fit_frame(lattice, X, norm, period)
            parts = spans(n, PANEL * math.ceil(2**18 / (PANEL * d)))
            map_chunks(
                lambda span: round_points(lattice, X, *span, period.size > 0), parts, threads
            )
            self._lattice = lattice

        def work(span: tuple[int, int]) -> None:
            plan = screen_plan(n, d, k + 1)
            search_screen(lattice, X, Q, *span, norm, period, leave_out, distances, rows, plan)

        map_chunks(work, self._pieces(m, k, threads), threads)

    def _scan(self, Q: Floats, distances: Floats, rows: Integers, costs: Costs) -> None:
        X, _, norm, period, *_ = self.space
        threads = self._threads(costs.scan)

        def work(span: tuple[int, int]) -> None:
            part, scratch = (None, slice(*span)), np.empty(8 * X.shape[1] + 16)
            scan_sets(X[None], Q[part], norm, period, distances[part], rows[part], scratch)

        map_chunks(work, self._pieces(len(Q), 1, threads), threads)
