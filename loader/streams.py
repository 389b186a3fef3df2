"""Opening an input file, plain or gzipped, so that every reader fails with the same clear messages."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from medgraph._util.files import StrPath
from medgraph.errors import InputError

LONGEST_LINE = 100_000_000

_HIDDEN_PREFIXES = (".", "__MACOSX", "~$")
_LEFT_BY_TOOLS = ("thumbs.db", "desktop.ini", "_success", "_metadata", "_common_metadata")


def existing(path: StrPath) -> Path:
    found = Path(path).expanduser()
    if not found.exists():
        raise InputError(f"There is no file or folder at {path}.")
    return found


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def visible_files(folder: Path) -> list[Path]:
    """Everything below a folder, but for what systems and tools leave there."""
    return sorted(_files_below(folder, ()))


def _files_below(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    # `rglob` would pass over linked and unreadable folders without a word.
    if (real := folder.resolve()) in above:
        return
    for path in folder.iterdir():
        if path.name.startswith(_HIDDEN_PREFIXES) or path.name.lower() in _LEFT_BY_TOOLS:
            continue
        if path.is_dir():
            yield from _files_below(path, (*above, real))
        elif path.is_file():
            yield path
        elif path.is_symlink():
            raise InputError(f"{path} is a link to something that is not there. Mend or remove it.")


@contextmanager
def open_bytes(path: Path | zipfile.Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if path.suffix.lower() == ".gz" else stream  # type: ignore[misc]
    except gzip.BadGzipFile:  # whose own message quotes the file's first bytes
        raise InputError(
            f"{path} is damaged, or is not gzipped. Copy it again, or take .gz off its name."
        ) from None
    except (EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is cut off or damaged ({error}). Copy or download it again.") from None


@contextmanager
def open_text(path: Path, encoding: str = "utf-8") -> Iterator[IO[str]]:
    try:
        codec = codecs.lookup(encoding).name
    except LookupError:
        raise InputError(f"--encoding {encoding} is unknown. Try utf-8, cp1252, latin-1 or utf-16.") from None
    with open_bytes(path) as stream:
        try:
            yield io.TextIOWrapper(stream, "utf-8-sig" if codec == "utf-8" else codec, newline="")
        except UnicodeError:
            raise _wrong_encoding(path, encoding) from None


def _wrong_encoding(path: Path, encoding: str) -> InputError:
    return InputError(
        f"{path} is not {encoding} text. Save it as UTF-8, or name its encoding with --encoding "
        "(Windows often uses cp1252, and Excel's Unicode text is utf-16)."
    )


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """With their line ends."""
    with open_text(path, encoding) as stream:
        number = 0
        while line := stream.readline(LONGEST_LINE):
            number += 1
            if len(line) == LONGEST_LINE:
                raise InputError(
                    f"{path}, line {number}: it is longer than {LONGEST_LINE:,} characters. Split it."
                )
            if number == 1 and "\0" in line[:4]:
                raise _wrong_encoding(path, encoding)
            yield line
