"""From sorted neighbors to predictions, in ways that no order of rows or labels can affect.

A *site* is a location that holds one or more training points. Each kernel takes, for each query,
its nearest sites in order. If the query is itself a training point, `own` names its site, and it
is taken out of that site's count; otherwise `own` is -1. If each point is a site of its own, the
tables that describe sites are empty.
"""

import numpy as np
from numpy.typing import NDArray

from coverhart.sims.inputs import Floats, Integers
from coverhart.sims.native.jit import inlined, kernel
from coverhart.sims.native.pointers import at
from coverhart.sims.search.duplicates import fingerprint, mix


@kernel
def weigh(
    distances: Floats,
    sites: Integers,
    sizes: Integers,
    own: Integers,
    k: int,
    complete: bool,
    by_distance: bool,
    weights: Floats,
    settled: NDArray[np.bool_],
) -> None:
    """Give each listed site the weight of one of its points, up to a factor for each query.

    A query is not settled if the tie at rank k may go on beyond a list that is not `complete`.
    Uniform weights are whole numbers, so that their sums are exact.
    """
    m, width = sites.shape
    for i in range(m):
        inside, tied, edge, nearest, used = 0, 0, -1.0, -1.0, 0
        for j in range(width):
            if distances[i, j] != edge:
                if inside + tied >= k:
                    break
                inside, tied, edge = inside + tied, 0, distances[i, j]
            tied += (sizes[sites[i, j]] if sizes.size else 1) - (sites[i, j] == own[i])
            nearest = edge if inside == 0 else nearest
            used += 1
        settled[i] = used < width or complete
        for j in range(width):
            distance = distances[i, j]
            weight = float(tied if distance < edge else k - inside if distance == edge else 0)
            if by_distance and distance > nearest:
                weight *= nearest / distance  # never above 1, and 0 beside an exact match
            weights[i, j] = weight


@kernel
def sign_classes(X: Floats, classes: Integers, signatures: Integers) -> None:
    """Add up a hash of each class's points: a name for it that is only geometry."""
    for i in range(len(X)):
        signatures[classes[i]] += fingerprint(at(X, i * X.shape[1]), X.shape[1])


@kernel
def vote(
    sites: Integers,
    weights: Floats,
    own: Integers,
    own_classes: Integers,
    ballots: tuple[Integers, Integers, Integers],
    margin: float,
    Q: Floats,
    salt: int,
    tally: Floats,
    winners: Integers,
    signatures: Integers,
) -> bool:
    """Elect a class for each query. `tally` is zeros, one for each class, and is left so.

    Site s holds counts[b] points of classes[b], for b from starts[s] up to starts[s + 1]. Votes
    within a relative `margin` of the largest are tied, and the highest hash among them wins.
    Return False if a vote was tied and `signatures` is empty.
    """
    (starts, classes, counts), (m, width), d = ballots, sites.shape, Q.shape[1]
    merged, decided = starts.size > 0, True
    for i in range(m):
        most = 0.0
        for j in range(width):
            site = sites[i, j]
            first, last = (starts[site], starts[site + 1]) if merged else (site, site + 1)
            for b in range(first, last):
                count = counts[b] if merged else 1
                count -= (site == own[i]) & (classes[b] == own_classes[i])
                tally[classes[b]] += weights[i, j] * count
                most = max(most, tally[classes[b]])
        winner = -1
        for j in range(width):
            site = sites[i, j]
            first, last = (starts[site], starts[site + 1]) if merged else (site, site + 1)
            for b in range(first, last):
                c = classes[b]
                if tally[c] >= most * (1 - margin):
                    if winner < 0:
                        winner = c
                    elif signatures.size:
                        coin = mix(fingerprint(at(Q, i * d), d) + mix(salt))
                        if mix(signatures[c] ^ coin) > mix(signatures[winner] ^ coin):
                            winner = c
                    else:
                        decided = False
                tally[c] = 0.0
        winners[i] = winner
    return decided


@inlined
def _add(high: float, low: float, term: float) -> tuple[float, float]:
    """Add to a sum that is kept with its rounding error, so that the order of terms is moot."""
    total = high + term
    part = total - high
    return total, low + ((high - (total - part)) + (term - part))


@kernel
def sum_by_site(y: Floats, homes: Integers, sums: Floats, errors: Floats) -> None:
    """Add each row of y into its site's row of `sums`, with the rounding error in `errors`."""
    for i in range(len(y)):
        for c in range(y.shape[1]):
            s = homes[i]
            sums[s, c], errors[s, c] = _add(sums[s, c], errors[s, c], y[i, c])


@kernel
def average(
    sites: Integers,
    weights: Floats,
    own: Integers,
    own_values: Floats,
    totals: tuple[Integers, Floats, Floats],
    means: Floats,
) -> None:
    """Take each query's weighted mean, from each site's (size, sum, error of that sum)."""
    (sizes, sums, errors), (m, width) = totals, sites.shape
    for i in range(m):
        for c in range(means.shape[1]):
            total, mass, high, low, count = 0.0, 0.0, 0.0, 0.0, 0
            for j in range(width):
                site = sites[i, j]
                size, error = (sizes[site], errors[site, c]) if sizes.size else (1, 0.0)
                if site != own[i] or size > 1:
                    high, low = _add(high, low + error, sums[site, c])
                    count += size
                    if site == own[i]:
                        high, low = _add(high, low, -own_values[i, c])
                        count -= 1
                # Sites of equal weight may come in any order, so they are summed before weighing.
                if j + 1 == width or weights[i, j + 1] != weights[i, j]:
                    total, mass = total + weights[i, j] * (high + low), mass + weights[i, j] * count
                    high, low, count = 0.0, 0.0, 0
            means[i, c] = total / mass
