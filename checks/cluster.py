"""The same tasks on a Dask distributed cluster."""

import contextlib
import logging
import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from coverhart.checks.executors import Runner, Task, completed
from coverhart.checks.fingerprint import package_hash

CONNECT_SECONDS = 4
PATIENCE_SECONDS = 120
"""How long to wait while the scheduler has no workers."""


@contextlib.contextmanager
def connect(address: str) -> Iterator[Runner]:
    """A runner on the scheduler at `address`. Workers whose code differs from ours are refused."""
    try:
        import distributed
    except ImportError:
        raise ValueError("a scheduler needs Dask: install coverhart's cluster extra") from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        with client:
            for worker, found in client.run(package_hash, on_error="return").items():
                _require_same_code(worker, found, package_hash())
            yield partial(_run, client)
    except distributed.KilledWorker as error:
        raise OSError(f"a task keeps killing its worker: {error}") from None
    except distributed.client.FutureCancelledError:
        raise OSError(f"lost the Dask scheduler at {address}; run again to go on") from None


def _run(client: Any, tasks: Iterable[tuple[Any, Task]]) -> Iterator[tuple[Any, Any]]:
    last_staffed = time.monotonic()

    def require_workers() -> None:
        nonlocal last_staffed
        if client.nthreads():
            last_staffed = time.monotonic()
        elif time.monotonic() - last_staffed > PATIENCE_SECONDS:
            raise OSError(f"the Dask scheduler has had no workers for {PATIENCE_SECONDS} seconds")

    # Workers may join at any time, so each task checks the code of the one that it lands on.
    guarded = ((tag, partial(_guarded, package_hash(), task)) for tag, task in tasks)
    ahead = max(64, 8 * sum(client.nthreads().values()))
    return completed(client.get_executor(pure=False), guarded, ahead, require_workers)


def _guarded(expected: str, task: Task) -> Any:
    _require_same_code("that joined", package_hash(), expected)
    threadpool_limits(1)  # as on threads: a BLAS result can depend on its thread count
    return task()


def _require_same_code(worker: str, found: object, expected: str) -> None:
    if found != expected:
        raise ValueError(
            f"the Dask worker {worker} has different code: install the same coverhart, NumPy, "
            "SciPy, Numba and Python version on every machine"
        )
