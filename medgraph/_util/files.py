"""Files that only their owner can read, and that are never seen half written."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from medgraph.errors import InputError

StrPath = str | os.PathLike[str]


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def check_writable(path: StrPath) -> None:
    """Refuse a hopeless output path before the work that would fill it."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{target} is a folder. Name a file to write.")
    if not target.resolve().parent.is_dir():
        raise InputError(f"Cannot write {target}: the folder {target.parent} does not exist.")


@contextmanager
def atomic_write(path: StrPath) -> Iterator[IO[bytes]]:
    """Write a private file that takes the place of `path` only once it is complete."""
    check_writable(path)
    if Path(path).exists() and not stat.S_ISREG(Path(path).stat().st_mode):
        with Path(path).open("wb") as device:  # a pipe or /dev/null must not be replaced
            yield device
        return
    target = Path(path).resolve()
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_private(path: StrPath, content: bytes) -> None:
    with atomic_write(path) as stream:
        stream.write(content)
