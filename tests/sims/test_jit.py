"""The compile cache, exercised on a copy of `sims` in fresh processes."""

import os
import shutil
import subprocess
import sys

import pytest
from commands import ROOT

CALLER = """
from coverhart.sims.native import middle
from coverhart.sims.native.jit import kernel

@kernel
def answer():
    return middle.ANSWER
"""
SCRIPT = """
from coverhart.sims.native import compiling
from coverhart.sims.caller import answer

with compiling.notify(lambda: print("compiling", end=" ")):
    print(answer())
"""


@pytest.fixture
def run(tmp_path):
    sims = tmp_path / "coverhart/sims"
    (sims / "native").mkdir(parents=True)
    for folder in sims / "native", sims, sims.parent:
        (folder / "__init__.py").touch()
    for name in "jit.py", "compiling.py":
        shutil.copy(ROOT / "sims/native" / name, sims / "native")
    (sims / "caller.py").write_text(CALLER)
    (sims / "native/middle.py").write_text("from coverhart.sims.callee import ANSWER")

    def with_answer(answer, cache="cache"):
        (sims / "callee.py").write_text(f"ANSWER = {answer}")
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / cache)}
        command = [sys.executable, "-B", "-c", SCRIPT]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    return with_answer


def test_the_cache_is_used_but_never_stale_or_fatal(run, tmp_path):
    assert [run(1), run(1), run(2)] == ["compiling 1", "1", "compiling 2"]
    for index in tmp_path.rglob("*.nbi"):
        index.write_bytes(b"")
    assert run(2) == "compiling 2"


def test_an_unwritable_cache_is_done_without(run, tmp_path):
    (tmp_path / "file").touch()
    assert run(3, cache="file/cache") == "compiling 3"
    assert not list(tmp_path.rglob("*.nbi"))
