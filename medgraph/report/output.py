"""Rows to a file whose extension names the format. The file appears only when it is complete."""

import csv
import io
import re
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any

import orjson

from medgraph._util.files import StrPath, atomic_write, check_writable
from medgraph.errors import InputError

FORMATS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".parquet")
FLAT = (".csv", ".tsv", ".xlsx")

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_LABEL_PUNCTUATION = re.compile(r"[,;|\n]|^[\[=+\-@]")
_EXCEL_ROWS, _EXCEL_CELL = 1_048_576, 32_767


def output_format(path: StrPath | None) -> str:
    """Standard output, and a name without an extension, get JSON Lines."""
    suffix = Path(path).suffix.lower() if path else ""
    if suffix and suffix not in FORMATS:
        raise InputError(f"Cannot write {suffix} files. Use one of: {', '.join(FORMATS)}.")
    return suffix or ".jsonl"


def check_output(path: StrPath | None, inputs: Iterable[Any]) -> None:
    """Refuse an output that cannot be written, or that is one of the inputs or lies in an input folder."""
    if path is None:
        return
    check_writable(path)
    target = Path(path).resolve()
    for given in inputs:
        source = Path(given).expanduser().resolve() if isinstance(given, str | Path) else None
        if (
            source
            and source.exists()
            and (target.is_relative_to(source) or (target.exists() and target.samefile(source)))
        ):
            raise InputError(f"{path} is, or lies within, the input {given}. Write to another place.")


def json_lines(rows: Iterable[Any]) -> bytes:
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    return b"".join([orjson.dumps(row, default=str, option=options) for row in rows])


def write_rows(path: StrPath | None, chunks: Iterable[bytes], columns: Sequence[str] = ()) -> None:
    """`chunks` are `json_lines`. A table's `columns` are by default those of its first row."""
    suffix, folder = output_format(path), Path(path or "").resolve().parent
    lines = (line for chunk in chunks for line in chunk.splitlines())
    with atomic_write(path) if path else nullcontext(sys.stdout.buffer) as stream:
        if suffix == ".json":
            stream.write(b"[")
            stream.writelines((b",\n" if number else b"\n") + line for number, line in enumerate(lines))
            stream.write(b"\n]\n")
        elif suffix == ".parquet":
            _write_parquet(stream, chunks, folder)
        elif suffix == ".xlsx":
            _write_excel(stream, _table(map(orjson.loads, lines), columns), folder)
        elif suffix in FLAT:
            _write_csv(stream, _table(map(orjson.loads, lines), columns), suffix)
        else:
            stream.writelines(chunks)


def flat(value: Any) -> Any:
    """A list or an object as one cell."""
    if isinstance(value, dict):
        return " ".join(str(flat(item)) for item in value.values())
    return "; ".join(str(flat(item)) for item in value) if isinstance(value, list) else value


def _table(rows: Iterable[dict[str, Any]], columns: Sequence[str]) -> Iterable[list[Any]]:
    if columns:
        yield list(columns)
    for row in rows:
        if not columns:
            yield (columns := list(row))
        yield [_cell(name, row.get(name)) for name in columns]


def _cell(column: str, value: Any) -> Any:
    """Labels must read back as they were: an empty cell could mean "unlabelled", and `;` divides two."""
    is_label_list = column.endswith("labels") and isinstance(value, list)
    if is_label_list and (not value or any(_LABEL_PUNCTUATION.search(str(label)) for label in value)):
        return orjson.dumps(value).decode()
    return flat(value)


def as_text(cell: Any) -> Any:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def _write_csv(stream: IO[bytes], table: Iterable[list[Any]], suffix: str) -> None:
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    writer = csv.writer(text, delimiter="\t" if suffix == ".tsv" else ",")
    writer.writerows([as_text(cell) for cell in row] for row in table)
    text.detach()


def _write_excel(stream: IO[bytes], table: Iterable[list[Any]], folder: Path) -> None:
    import xlsxwriter

    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": scratch})
        sheet = book.add_worksheet()
        for number, row in enumerate(table):
            if number >= _EXCEL_ROWS or any(
                isinstance(cell, str) and len(cell) > _EXCEL_CELL for cell in row
            ):
                raise InputError(
                    f"Excel holds {_EXCEL_ROWS:,} rows of up to {_EXCEL_CELL:,} characters a cell. Write .csv."
                )
            for column, cell in enumerate(row):
                (sheet.write_string if isinstance(cell, str) else sheet.write)(number, column, cell)
        book.close()


def _write_parquet(stream: IO[bytes], chunks: Iterable[bytes], folder: Path) -> None:
    import polars as pl

    # A column's type is known only once every row has been seen.
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        with (rows := Path(scratch, "rows")).open("wb") as spool:
            spool.writelines(chunks)
        table = pl.scan_ndjson(rows, infer_schema_length=None) if rows.stat().st_size else pl.LazyFrame()
        table.sink_parquet(stream)
