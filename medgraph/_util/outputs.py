"""What an output may replace: an earlier file of its own kind, and never an input."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from medgraph._util.files import StrPath, atomic_write, check_writable
from medgraph.errors import InputError

_OPENING = 1 << 16  # bytes


class FileKind(NamedTuple):
    description: str  # completes "it is not …"
    recognises: Callable[[Path], bool]


def _opening_with(description: str, pattern: bytes) -> FileKind:
    def recognises(path: Path) -> bool:
        with path.open("rb") as stream:
            return bool(re.match(pattern, stream.read(_OPENING), re.DOTALL))

    return FileKind(description, recognises)


MODEL = _opening_with("a medgraph model", rb'MEDGRAPH.{8}\{"kind":"model"')
REPORT = _opening_with("a report of medgraph's", rb"\s*<!doctype html>.*medgraph")
GRAPHML = _opening_with("a GraphML file", rb"(<\?xml[^>]*>)?\s*<graphml")
BACKUP = _opening_with("a Neo4j dump", rb"D[GZ]V\d")
EDITS = _opening_with("an export of edits", rb'\{"kind": ?"')


def check_output(path: StrPath | None, inputs: Iterable[Any] = (), kind: FileKind | None = None) -> None:
    """Refuse, before the work that would fill it, an output that cannot be written or would destroy something.

    `inputs` may hold anything. What is not the path of a file or folder is passed over.
    """
    if path is None:
        return
    check_writable(path)
    target = Path(path).resolve()
    for given in inputs:
        if isinstance(given, str | os.PathLike) and _lies_in(target, given):
            raise InputError(f"{path} is, or lies within, the input {given}. Write to another place.")
    if kind and target.is_file() and target.stat().st_size and not kind.recognises(target):
        raise InputError(
            f"{path} exists and is not {kind.description}, so it is left as it is. "
            "Write to another place, or delete that file first."
        )


def _lies_in(target: Path, given: StrPath) -> bool:
    source = os.path.expanduser(given)  # noqa: PTH111 (unlike Path's, these two raise nothing for a mere name)
    if not os.path.exists(source):  # noqa: PTH110
        return False
    return target.is_relative_to(Path(source).resolve()) or (target.exists() and target.samefile(source))


@contextmanager
def open_output(path: StrPath, kind: FileKind) -> Iterator[IO[bytes]]:
    """`atomic_write` for a path that the user has named."""
    check_output(path, kind=kind)
    with atomic_write(path) as stream:
        yield stream


def write_output(path: StrPath, kind: FileKind, content: bytes) -> None:
    with open_output(path, kind) as stream:
        stream.write(content)
