"""Serial kernels on a thread pool. Numba's own `parallel=True` is not safe across threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from coverhart.sims.inputs import whole

Chunk = TypeVar("Chunk")
Value = TypeVar("Value")


def worker_count(workers: int | None) -> int:
    """Return `workers`, or by default the number of cores that this process may use."""
    if workers is not None:
        return whole("workers", workers, high=4096)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spans(size: int, step: int) -> list[tuple[int, int]]:
    """Cut range(size) into (start, stop) pieces of at most `step`."""
    return [(start, min(start + step, size)) for start in range(0, size, step)]


def map_chunks(
    work: Callable[[Chunk], Value], chunks: Sequence[Chunk], workers: int | None
) -> list[Value]:
    """Return `work(chunk)` for each chunk, in order, computed on up to `workers` threads.

    Keep a chunk well under a second: Ctrl-C waits for the chunks that are running.
    """
    helpers = min(worker_count(workers), len(chunks)) - 1
    if helpers <= 0:
        return [work(chunk) for chunk in chunks]
    values: dict[int, Value] = {}
    queue = list(reversed(range(len(chunks))))

    def drain() -> None:
        try:
            while True:
                try:
                    index = queue.pop()
                except IndexError:
                    return
                values[index] = work(chunks[index])
        finally:
            queue.clear()  # after an error or Ctrl-C, the other threads stop too

    # The calling thread works as well, so a short job does not wait for a thread to start.
    with ThreadPoolExecutor(helpers) as pool:
        futures = [pool.submit(drain) for _ in range(helpers)]
        drain()
    for future in futures:
        future.result()
    return [values[index] for index in range(len(chunks))]
