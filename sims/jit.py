"""The `kernel` decorator: serial, GIL-free Numba code with a disk cache that cannot go stale.

Numba's own cache watches only the file that holds a function, so it runs old code after a callee
in another file changes. Here each module's cache folder is named by a hash of its source and of
every `sims` module that it imports, directly or not.
"""

import functools
import hashlib
import os
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

from coverhart.sims import compiling

Function = TypeVar("Function", bound=Callable[..., Any])

_SETTING = threading.Lock()
_IMPORT = re.compile(rb"^\s*from coverhart\.sims\b(\S* import (?:\([^)]*\)|.*))", re.MULTILINE)


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("coverhart."):
            compiling.announce()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def kernel(function: Function) -> Function:
    """Compile `function` on first call. It may be called from Python or from other kernels."""
    folder = _cache_folder(Path(function.__code__.co_filename))
    with _SETTING:  # two threads may be importing different modules
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            return _compile(function, cache=folder is not None)
        finally:
            numba.config.CACHE_DIR = users_folder


def inlined(function: Function) -> Function:
    """Compile a helper into the kernels that call it. It may take and return `simd` vectors."""
    return _compile(function, forceinline=True, no_cpython_wrapper=True)


def _compile(function: Function, **options: bool) -> Function:
    compiler = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    return cast(Function, compiler(function))


def source_hash(module: Path) -> str:
    """Hash a module together with the `sims` modules that it imports, directly or not."""
    sources: dict[str, bytes] = {}
    pending = [module]
    while pending:
        path = pending.pop()
        if path.name not in sources and path.is_file():
            sources[path.name] = source = path.read_bytes()
            names = re.findall(rb"\w+", b" ".join(_IMPORT.findall(source)))
            pending += [Path(__file__).with_name(f"{name.decode()}.py") for name in names]
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()[:16]


@functools.cache
def _cache_folder(module: Path) -> Path | None:
    """Return None if the folder is unwritable: Numba would fall back to one that can go stale."""
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("coverhart")
    folder = Path(root, f"{module.stem}-{source_hash(module)}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for entry in folder.glob("*/*.nb[ic]"):
            if entry.stat().st_size == 0:  # left by a crash; Numba raises EOFError on it
                entry.unlink()
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
