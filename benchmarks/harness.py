"""Time one piece of work beside its peers, after checking that they give the same answer."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np


def assert_close(ours: Any, theirs: Any) -> None:
    np.testing.assert_allclose(ours, theirs, rtol=1e-7, atol=1e-9)


@dataclass(frozen=True)
class Case:
    """One job. `agree(ours, theirs)` raises if a peer's answer differs from ours."""

    group: str
    label: str
    ours: Callable[[], Any]
    peers: Mapping[str, Callable[[], Any]] = field(default_factory=dict)
    agree: Callable[[Any, Any], None] = assert_close


@dataclass(frozen=True)
class Timing:
    group: str
    label: str
    threads: int
    seconds: float
    peer: str
    peer_seconds: float

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = work()
    return time.perf_counter() - start, answer


def _best(work: Callable[[], Any], first: float) -> float:
    """The best of at least two calls, and of up to 200 that fit in a tenth of a second."""
    # OpenMP and OpenBLAS threads spin for a while after a call, which would slow the next entrant.
    time.sleep(0.02)
    times = [_timed(work)[0]]
    while len(times) < 200 and sum(times) < 0.1:
        times.append(_timed(work)[0])
    return min(first, *times)


def measure(case: Case, threads: int) -> Timing:
    first, answer = _timed(case.ours)
    seconds = _best(case.ours, first)
    fastest = (math.inf, "")
    for name, work in case.peers.items():
        first, theirs = _timed(work)
        case.agree(answer, theirs)
        fastest = min(fastest, (_best(work, first), name))
    return Timing(case.group, case.label, threads, seconds, fastest[1], fastest[0])
