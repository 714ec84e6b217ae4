"""Choose a search method, and run its kernels in short pieces on a thread pool."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.search.costs import WORTH_A_THREAD, Costs, estimate
from coverhart.sims.search.kdsearch import locate, search_tree, sort_by_home, tree_scratch
from coverhart.sims.search.kdtree import LEAF, Tree, empty_tree, enclose, grow, reset
from coverhart.sims.search.lattice import PANEL, Lattice, empty_lattice, fit_frame, round_points
from coverhart.sims.search.scan import scan_sets
from coverhart.sims.search.screen import screen_plan, search_screen
from coverhart.sims.search.serial import search_small
from coverhart.sims.search.space import Space, check_underflow
from coverhart.sims.threads import map_chunks, spans, worker_count

METHODS = ("auto", "tree", "brute")
PIECE = 4e7  # estimated nanoseconds between chances to hear Ctrl-C
WORTH_A_TRIAL = 1.6e6  # nanoseconds of brute force below which trying the tree does not pay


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
        if m == 0:
            return distances, rows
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
        """Clustered or flat points favor the tree in any dimension, so a close call is tried."""
        brute, build = min(costs.scan, costs.screen), 0 if self._tree else costs.build
        expected = build + costs.descend
        if expected < brute / 3 or build > brute / 2 or brute < WORTH_A_TRIAL or len(Q) < 64:
            return expected < brute
        sample = Q[1 :: len(Q) // 8][:8].copy()
        if expected > brute and not self._has_contrast(sample):
            return False
        answers = np.empty((len(sample), k)), np.empty((len(sample), k), np.int64)
        descend = self._descent(sample, False, *answers, costs, 1)
        visits = (brute - costs.keep) / costs.visit * len(sample) / len(Q)
        return descend(visits, (0, len(sample))) == len(sample)

    def _has_contrast(self, Q: Floats) -> bool:
        """Whether near points are much nearer than typical ones; if not, no tree can prune."""
        X = self.space.X
        few = self.space._replace(X=X[:: 1 + len(X) // 256].copy(), fragile=False)
        distances, _ = Index(few, "brute", 1).query(Q, 1 + len(few.X) // 4)
        return bool(np.count_nonzero(distances[:, 0] < 0.55 * distances[:, -1]) > len(Q) / 2)

    def _threads(self, cost: float) -> int:
        return 1 if cost < WORTH_A_THREAD else worker_count(self.workers)

    def _pieces(self, m: int, k: int, threads: int) -> list[tuple[int, int]]:
        """Spans of queries for brute force, which share out evenly and end within a second."""
        longest = 2**32 // (self.space.X.size + 1024 * k)
        step = min(longest, m if threads == 1 else m // (16 * threads))
        # The screen needs many queries for each pass over the points, or it waits on memory.
        block = min(128, 4 * longest, -(-m // threads))
        return spans(m, max(8, block, step // 128 * 128))

    def _build_tree(self, costs: Costs) -> Tree:
        """Split level by level until the runs are short and many, then finish each on its own."""
        X, threads = self.space.X, self._threads(costs.build)
        tree = empty_tree(len(X), X.shape[1], costs.finest)
        leaves, size = len(tree.axes), reset(tree)
        piece = min(2**22 // (LEAF * X.shape[1]), size if threads == 1 else leaves // (2 * threads))
        while size > max(piece, 1):
            map_chunks(
                partial(grow, tree, X, size, size // 2, False), range(0, leaves, size), threads
            )
            size //= 2
        map_chunks(partial(grow, tree, X, size, tree.finest, True), range(0, leaves, size), threads)
        enclose(tree)
        return tree

    def _descent(
        self,
        Q: Floats,
        leave_out: bool,
        distances: Floats,
        rows: Integers,
        costs: Costs,
        threads: int,
    ) -> Callable[[float, tuple[int, int]], int]:
        """Order the queries; return a function that works on a span, and says how far it got."""
        tree = self._tree = self._tree or self._build_tree(costs)
        (m, k), (_, _, norm, period, *_) = rows.shape, self.space
        homes, turns = np.empty(m, np.int32), np.empty(m, np.int32)
        parts = [slice(*span) for span in spans(m, 2**15)]
        map_chunks(lambda part: locate(tree, Q[part], homes[part]), parts, threads)
        sort_by_home(homes, np.empty(len(tree.axes), np.int32), turns)

        def descend(budget: float, span: tuple[int, int]) -> int:
            some, scratch = turns[slice(*span)], tree_scratch(k + 1)
            return span[0] + search_tree(
                tree, Q, homes, some, norm, period, leave_out, distances, rows, scratch, budget
            )

        return descend

    def _search_tree(
        self, Q: Floats, leave_out: bool, distances: Floats, rows: Integers, costs: Costs
    ) -> None:
        threads = self._threads(costs.descend)
        descend = self._descent(Q, leave_out, distances, rows, costs, threads)
        # A query's cost cannot be foreseen, so a piece stops when its time is up, and is resumed.
        shares = threads * min(24, math.ceil(costs.descend / WORTH_A_THREAD)) if threads > 1 else 1
        pieces = spans(len(Q), 1 + len(Q) // shares)
        while pieces:
            reached = map_chunks(partial(descend, PIECE / (costs.visit + 50)), pieces, threads)
            pieces = [
                (at, stop) for at, (_, stop) in zip(reached, pieces, strict=True) if at < stop
            ]

    def _search_screen(
        self, Q: Floats, leave_out: bool, distances: Floats, rows: Integers, costs: Costs
    ) -> None:
        X, _, norm, period, *_ = self.space
        (n, d), (m, k), threads = X.shape, rows.shape, self._threads(costs.screen)
        lattice = self._lattice or empty_lattice(n, d)
        if self._lattice is None:
            fit_frame(lattice, X, Q, norm, period)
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
            part, scratch = slice(*span), np.empty(8 * X.shape[1] + 16)
            scan_sets(1, X, Q[part], norm, period, distances[part], rows[part], scratch)

        map_chunks(work, self._pieces(len(Q), 1, threads), threads)
