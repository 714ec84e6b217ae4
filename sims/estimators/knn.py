"""The k-nearest-neighbor classifier and regression."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coverhart.sims.estimators.labels import encode
from coverhart.sims.estimators.votes import average, sign_classes, sum_by_site, vote, weigh
from coverhart.sims.inputs import Floats, Integers, Seed, one_of, require_memory, responses
from coverhart.sims.search.duplicates import group, has_many_copies
from coverhart.sims.search.engine import Index
from coverhart.sims.search.exact import neighbor_count
from coverhart.sims.search.space import Space, prepare
from coverhart.sims.streams import stream_key
from coverhart.sims.threads import map_chunks, spans

WEIGHTS = ("uniform", "distance")
LISTED = 2**21  # neighbors held at once, over all queries
NONE: Integers = np.empty(0, np.int64)


def knn_classify(
    X: ArrayLike,
    y: ArrayLike,
    Q: ArrayLike | None = None,
    k: int = 1,
    p: float = 2,
    *,
    M: ArrayLike | None = None,
    weights: str = "uniform",
    seed: Seed = 0,
    workers: int | None = None,
    method: str = "auto",
) -> NDArray[Any]:
    """Return the label, shape (m,), that wins the vote of each query's k nearest points.

    `y` has shape (n,) and any type of label, other than NaN; the answer has the same type. `X`,
    `Q`, `k`, `p`, `M`, `workers` and `method` are as for `nearest`: without `Q`, each point is
    predicted from the others. With `weights="distance"` a vote counts 1 / distance, and points
    at distance zero, if there are any, vote alone.

    Points tied at rank k share the remaining weight equally. A tied vote is settled by a fair
    coin, which depends on `seed`, the query's coordinates and where each class's points lie. So
    equal queries get equal answers, and neither the order of the rows nor the names of the labels
    matter, unless two tied classes occupy exactly the same points.

    >>> knn_classify([0, 1, 5], ["a", "a", "b"], [0.5, 4])
    array(['a', 'b'], dtype='<U1')
    """
    space = prepare(X, Q, p, M, None, workers)
    names, classes = encode(y, len(space.X))
    salt = int.from_bytes(stream_key(seed)[:8], "little", signed=True)
    sites = _Sites(space, Q is None, k, weights, workers, method)
    if sites.merged:
        pairs, counts = np.unique(sites.homes * len(names) + classes, return_counts=True)
        starts = np.searchsorted(pairs, np.arange(len(sites.sizes) + 1) * len(names))
        ballots = starts, pairs % len(names), counts
    else:
        ballots = NONE, classes, NONE
    # 1/3 + 1/6 must tie with 1/2, however the sum was rounded.
    margin = 2.0**-51 * (sites.k + 8) if weights == "distance" else 0.0
    winners, signatures = np.empty(len(space.Q), np.int64), NONE

    def elect(asked: Integers, near: Integers, shares: Floats, own: Integers) -> None:
        nonlocal signatures
        own_classes, queries = classes[asked] if Q is None else own, space.Q.take(asked, 0)
        tally, elected = np.zeros(len(names)), np.empty(len(asked), np.int64)
        poll = near, shares, own, own_classes, ballots, margin, queries, salt, tally, elected
        while not vote(*poll, signatures):  # hashing every point can wait until a vote is tied
            signatures = _signatures(space.X, classes, len(names))
        winners[asked] = elected

    sites.poll(elect)
    return names[winners]


def _signatures(X: Floats, classes: Integers, count: int) -> Integers:
    """A distinct number for each class, which depends only on its points if those differ."""
    signatures = np.zeros(count, np.int64)
    sign_classes(X, classes, signatures)
    if len(set(signatures.tolist())) < count:
        _, which, sharing = np.unique(signatures, return_inverse=True, return_counts=True)
        signatures += np.arange(count) * (sharing[which] > 1)
    return signatures


def knn_regress(
    X: ArrayLike,
    y: ArrayLike,
    Q: ArrayLike | None = None,
    k: int = 1,
    p: float = 2,
    *,
    M: ArrayLike | None = None,
    weights: str = "uniform",
    seed: Seed = 0,
    workers: int | None = None,
    method: str = "auto",
) -> Floats:
    """Return the mean of `y` over each query's k nearest points.

    `y` has shape (n,) or (n, outputs), and the answer (m,) or (m, outputs). The other arguments
    are as for `knn_classify`, except that nothing is random, so `seed` has no effect. Points tied
    at rank k share the remaining weight equally, so the order of the rows does not matter.

    >>> knn_regress([0, 1, 5], [2, 4, 100], [0.4], k=2)
    array([3.])
    """
    space = prepare(X, Q, p, M, None, workers)
    given = responses(y, len(space.X))
    values = given[:, None] if given.ndim == 1 else given
    m, outputs = len(space.Q), values.shape[1]
    require_memory(f"predicting {outputs:,} outputs at {m:,} queries", 8 * m * outputs)
    sites = _Sites(space, Q is None, k, weights, workers, method)
    sums, errors = values, values[:0]
    if sites.merged:
        sums, errors = np.zeros((2, len(sites.sizes), outputs))
        sum_by_site(values, sites.homes, sums, errors)
    means = np.empty((m, outputs))

    def predict(asked: Integers, near: Integers, shares: Floats, own: Integers) -> None:
        own_values, some = values[asked] if Q is None else values, np.empty((len(asked), outputs))
        average(near, shares, own, own_values, (sites.sizes, sums, errors), some)
        means[asked] = some

    sites.poll(predict, outputs)
    if not np.isfinite(means).all():
        raise ValueError(f"y is too large to sum, at {np.abs(values).max():.3g}; rescale it")
    return means.reshape(m, *given.shape[1:])


class _Sites:
    """The training points, with equal ones merged if there are many, ready to be searched."""

    def __init__(
        self, space: Space, leave_out: bool, k: int, weights: str, workers: int | None, method: str
    ) -> None:
        self.k = neighbor_count(k, space, leave_out, method, workers)
        self.by_distance = one_of("weights", weights, WEIGHTS) == "distance"
        self.leave_out, self.merged = leave_out, has_many_copies(space.X)
        self.homes = self.sizes = NONE
        if self.merged:
            self.homes, firsts, _ = group(space.X)
            self.sizes, space = np.bincount(self.homes), space._replace(X=space.X[firsts])
        self.index = Index(space, method, workers)

    def poll(
        self, decide: Callable[[Integers, Integers, Floats, Integers], None], outputs: int = 1
    ) -> None:
        """Call decide(queries, their sites, those sites' weights, own sites) on every query.

        One site more than k shows whether rank k is tied. If it is, the query is asked again with
        a longer list, and its last decision stands.
        """
        pending, width = np.arange(len(self.index.space.Q)), self.k + 1 + self.leave_out
        while len(pending):
            width = min(width, len(self.index.space.X))
            batches = spans(len(pending), 1 + LISTED // max(width, self.index.space.Q.shape[1]))
            pending = np.concatenate(
                [self._ask(pending[a:b], width, decide, outputs) for a, b in batches]
            )
            width = 3 * width + 4

    def _ask(
        self,
        asked: Integers,
        width: int,
        decide: Callable[[Integers, Integers, Floats, Integers], None],
        outputs: int,
    ) -> Integers:
        """Decide some queries from their `width` nearest sites, and return those not settled."""
        distances, near = self.index.query(self.index.space.Q.take(asked, 0), width)
        own = np.full(len(asked), -1)
        if self.leave_out:
            own = self.homes[asked] if self.merged else asked
        settled, complete = np.empty(len(asked), bool), width == len(self.index.space.X)

        def work(span: tuple[int, int]) -> None:
            part = slice(*span)
            shares = np.empty(near[part].shape)
            weigh(
                distances[part],
                near[part],
                self.sizes,
                own[part],
                self.k,
                complete,
                self.by_distance,
                shares,
                settled[part],
            )
            decide(asked[part], near[part], shares, own[part])

        map_chunks(
            work, spans(len(asked), 1 + 2**16 // (width * max(outputs, 1))), self.index.workers
        )
        return asked[~settled]
