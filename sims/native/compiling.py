"""Word that a kernel is being compiled, for a display that should not itself import Numba."""

import contextlib
from collections.abc import Callable, Iterator

_waiting: list[Callable[[], None]] = []


@contextlib.contextmanager
def notify(callback: Callable[[], None]) -> Iterator[None]:
    """Call `callback` once, if any kernel is not in the cache."""
    _waiting.append(callback)
    try:
        yield
    finally:
        if callback in _waiting:
            _waiting.remove(callback)


def announce() -> None:
    while _waiting:
        _waiting.pop()()
