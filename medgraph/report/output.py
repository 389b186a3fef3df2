"""Rows to a file whose extension names the format. The file appears only when it is complete."""

import csv
import io
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any

import orjson

from medgraph._util.files import StrPath
from medgraph._util.outputs import check_output, open_output, write_output
from medgraph.errors import InputError
from medgraph.report.earlier_results import results

FORMATS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".parquet")
FLAT = (".csv", ".tsv", ".xlsx")

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_LABEL_PUNCTUATION = re.compile(r"[,;|\n]|^[\[=+\-@]")
_EXCEL_ROWS, _EXCEL_CELL = 1_048_576, 32_767
_EXCEL_WHOLE_NUMBERS = 10**15  # it rounds longer ones


def output_format(path: StrPath | None) -> str:
    """Standard output, and a name without an extension, get JSON Lines."""
    suffix = Path(path).suffix.lower() if path else ""
    if suffix and suffix not in FORMATS:
        raise InputError(f"Cannot write {suffix} files. Use one of: {', '.join(FORMATS)}.")
    return suffix or ".jsonl"


def check_results(path: StrPath | None, inputs: Iterable[Any] = (), columns: Sequence[str] = ()) -> None:
    """Refuse, before the work, a path at which predictions, mentions, figures or these `columns` cannot be written."""
    check_output(path, inputs, results(columns))
    output_format(path)


def json_lines(rows: Iterable[Any]) -> bytes:
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    return b"".join([orjson.dumps(row, default=str, option=options) for row in rows])


def write_rows(path: StrPath | None, chunks: Iterable[bytes], columns: Sequence[str] = ()) -> None:
    """`chunks` are `json_lines`. A table's `columns` are by default all that any row has."""
    if not path:
        sys.stdout.buffer.writelines(chunks)
        return
    suffix, folder = output_format(path), Path(path).resolve().parent
    chunks = filter(None, chunks)
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    first_columns = list(orjson.loads(first.partition(b"\n")[0])) if first else []
    with open_output(path, results(columns or first_columns)) as stream:
        if suffix == ".json":
            stream.write(b"[")
            stream.writelines((b",\n" if at else b"\n") + line for at, line in enumerate(_lines(chunks)))
            stream.write(b"\n]\n")
        elif suffix == ".parquet":
            _write_parquet(stream, chunks, folder)
        elif suffix == ".xlsx":
            _write_excel(stream, _table(_lines(chunks), columns, folder), folder)
        elif suffix in FLAT:
            _write_csv(stream, _table(_lines(chunks), columns, folder), suffix)
        else:
            stream.writelines(chunks)


def write_object(path: StrPath, value: dict[str, Any]) -> None:
    """One object as a `.json` file."""
    write_output(path, results(value), json_lines([value]))


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    return (line for chunk in chunks for line in chunk.splitlines())


def flat(value: Any) -> Any:
    """A list or an object as one cell."""
    if isinstance(value, dict):
        return " ".join(str(flat(item)) for item in value.values())
    return "; ".join(str(flat(item)) for item in value) if isinstance(value, list) else value


def _table(lines: Iterable[bytes], columns: Sequence[str], folder: Path) -> Iterator[list[Any]]:
    with tempfile.TemporaryFile(dir=folder) as spool:
        if not columns:  # a later row may have a column that the first lacks
            seen: dict[str, Any] = {}
            for line in lines:
                seen |= orjson.loads(line)
                spool.write(line + b"\n")
            spool.seek(0)
            lines, columns = spool, list(seen)
        if columns:
            yield list(columns)
        for row in map(orjson.loads, lines):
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
                if isinstance(cell, str) or (type(cell) is int and abs(cell) >= _EXCEL_WHOLE_NUMBERS):
                    sheet.write_string(number, column, str(cell))
                else:
                    sheet.write(number, column, cell)
        book.close()


def _write_parquet(stream: IO[bytes], chunks: Iterable[bytes], folder: Path) -> None:
    import polars as pl

    # A column's type is known only once every row has been seen.
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        with (rows := Path(scratch, "rows")).open("wb") as spool:
            spool.writelines(chunks)
        table = pl.scan_ndjson(rows, infer_schema_length=None) if rows.stat().st_size else pl.LazyFrame()
        table.sink_parquet(stream)
