"""The command line, run as a user runs it."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
COVERHART = [sys.executable, "-m", "coverhart"]


def coverhart(*arguments, **options):
    command = [*COVERHART, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def contents(folder):
    """A report's files by name, without its bookkeeping."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        str(p.relative_to(folder)): p.read_bytes() for p in files if ".coverhart" not in p.parts
    }
