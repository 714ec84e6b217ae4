"""Repeat an experiment over many training sets, in chunks that are neither tiny nor long.

Small sets are grouped. The test points of a large set are cut into pieces, each of which draws the
same training set again, so pieces can run on any thread and in any order.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from coverhart.sims.inputs import Floats, Seed, require_memory, whole
from coverhart.sims.streams import Stream, allocate, open_stream, run_chunks, stream_key
from coverhart.sims.threads import worker_count

_GROUP_NUMBERS, _GROUP_NANOSECONDS = 2**18, 2e6
_PIECE_NUMBERS, _PIECE_NANOSECONDS = 2**23, 2e8


class Demand(NamedTuple):
    """What one training set asks of the machine. It decides only where the chunks are cut."""

    training_numbers: int
    numbers_per_test_point: int
    nanoseconds: Callable[[int], float]  # roughly, for so many test points


def mean_losses(
    score: Callable[[Stream, Stream, int, Floats], None],
    demand: Demand,
    shape: tuple[int, int],
    test_points: int,
    seed: Seed,
    workers: int | None,
) -> Floats:
    """Return the mean losses, of `shape` (sets, rules).

    `score(training, testing, m, out)` draws a set from the first stream for each row of `out`, and
    m test points for it from the second, and writes the sum of each rule's losses.
    """
    sets, m = whole("sets", shape[0]), whole("test_points", test_points, high=10**12)
    piece = min(m, 1 + _PIECE_NUMBERS // demand.numbers_per_test_point)
    while demand.nanoseconds(piece) > _PIECE_NANOSECONDS + 2 * demand.nanoseconds(1):
        piece = 2 * piece // 3
    numbers = demand.training_numbers + piece * demand.numbers_per_test_point
    group = max(
        1, int(min(_GROUP_NUMBERS / numbers, _GROUP_NANOSECONDS / demand.nanoseconds(piece)))
    )
    pieces = -(-m // piece)
    chunks = -(-sets // group) * pieces
    require_memory("this experiment", 32 * numbers * min(worker_count(workers), chunks))
    sums, key = allocate("this many sets", pieces, sets, shape[1]), stream_key(seed)

    def run(testing: Stream, chunk: int, _: int) -> None:
        index, part = divmod(chunk, pieces)
        training = open_stream(key, 2**63 + index)  # apart from every chunk's own stream
        out = sums[part, index * group : (index + 1) * group]
        score(training, testing, min(piece, m - part * piece), out)

    run_chunks(run, chunks, 1, seed, workers)
    means = np.asarray(sums.sum(axis=0) if pieces > 1 else sums[0])
    means /= m
    return means
