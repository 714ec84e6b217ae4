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
from numba.extending import register_jitable

from coverhart.sims.native import compiling

Function = TypeVar("Function", bound=Callable[..., Any])

_SETTING = threading.Lock()
_SIMS = Path(__file__).parents[1]
_IMPORT = re.compile(r"^\s*from coverhart\.sims\b(\S*) import (\([^)]*\)|.*)", re.MULTILINE)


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


def borrowing(function: Function) -> Function:
    """Inline a helper without counting references to its arrays. It cannot allocate any.

    The counts are atomic calls, and each call also moves every live vector out of its register.
    """
    helper = inlined(function)
    cast(Any, helper).targetoptions["_nrt"] = False
    return helper


def shared(function: Function) -> Function:
    """Leave `function` as plain Python, but let kernels call it too."""
    return cast(Function, register_jitable(error_model="numpy")(function))


def _compile(function: Function, **options: bool) -> Function:
    compiler = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    return cast(Function, compiler(function))


def source_hash(module: Path) -> str:
    """Hash a module together with the `sims` modules that it imports, directly or not."""
    sources: dict[Path, str] = {}
    pending = [module]
    while pending:
        path = pending.pop()
        if path not in sources:
            sources[path], imported = _read(path)
            pending += imported
    return hashlib.sha256("".join(sorted(sources.values())).encode()).hexdigest()[:16]


@functools.cache
def _read(module: Path) -> tuple[str, list[Path]]:
    """A module's source, and the `sims` modules that it imports itself."""
    source, imported = module.read_text(encoding="utf-8"), []
    for dotted, names in _IMPORT.findall(source):
        origin = _SIMS.joinpath(*dotted.split("."))
        if origin.is_dir():
            imported += [origin / f"{name}.py" for name in re.findall(r"\w+", names)]
        else:
            imported.append(origin.with_suffix(".py"))
    return source, [path for path in imported if path.is_file()]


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
