"""The output folder: one writer at a time, and never half a report."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

import filelock


class Folder:
    """An output folder, held by `claim_folder`. Its own bookkeeping lives in `.coverhart/`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.private = path / ".coverhart"
        self.journal = self.private / "journal"

    def publish(self, files: Mapping[str, bytes]) -> None:
        """Write all files aside, then rename each into place. Only our own files are removed."""
        staging, listing = self.private / "staging", self.private / "figures"
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        for number, (name, content) in enumerate(files.items()):
            if (self.path / name).is_dir():
                raise OSError(f"cannot write {self.path / name}: a folder has that name")
            (self.path / name).parent.mkdir(exist_ok=True)
            if not os.access((self.path / name).parent, os.W_OK):
                raise OSError(f"cannot write to {(self.path / name).parent}: permission denied")
            (staging / str(number)).write_bytes(content)
        figures = {Path(name).name for name in files if name.startswith("figures/")}
        before = set(listing.read_text(errors="replace").split()) if listing.exists() else set()
        for number, name in enumerate(files):
            os.replace(staging / str(number), self.path / name)
        for stale in (self.path / "figures").iterdir():
            if stale.name in before - figures:
                stale.unlink()
        listing.write_text("".join(f"{name}\n" for name in sorted(figures)))
        staging.rmdir()


@contextlib.contextmanager
def claim_folder(path: Path) -> Iterator[Folder]:
    """Create the folder and lock it. A second run on the same folder waits for the first."""
    folder = Folder(path)
    lock = filelock.FileLock(folder.private / "lock")
    try:
        folder.private.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except filelock.Timeout:
        print(f"Waiting for another run to finish with {path}", file=sys.stderr)
        lock.acquire()
    except OSError as error:
        raise OSError(f"cannot write to the folder {path}: {error.strerror}") from None
    try:
        yield folder
    finally:
        lock.release()
