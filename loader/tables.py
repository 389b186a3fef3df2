"""Rows from CSV, TSV, Excel, JSON, JSON Lines and Parquet files, as people really save them."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import orjson

from medgraph.errors import InputError
from medgraph.loader.streams import LONGEST_LINE, open_text, read_lines, suffix_of

DELIMITED = (".csv", ".tsv", ".tab", ".psv", ".txt")
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson")
PARQUET = (".parquet", ".pq")

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_ROWS_ABOVE_HEADER = 50
_LARGEST_JSON = 1_000_000_000


class Row(NamedTuple):
    place: str  # for messages: the file and its line or row
    values: dict[str, Any]  # by the columns' names as written

    def column(self, *names: str) -> str | None:
        """The first of these columns that the row has, whatever its case and spacing."""
        return _find_column(tuple(self.values), names)

    def text(self, *names: str) -> str:
        """A cell as the text that was typed."""
        column = self.column(*names)
        return "" if column is None else self.as_text(column, self.values[column])

    def as_text(self, column: str, value: Any) -> str:
        if isinstance(value, list | dict):
            raise InputError(f"{self.place}: {column!r} holds a list or object, and one value is expected.")
        return cell_text(value)


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    return "_".join(name.replace("\ufeff", "").replace("-", " ").replace("_", " ").casefold().split())


@lru_cache(maxsize=256)
def _find_column(written: tuple[str, ...], wanted: tuple[str, ...]) -> str | None:
    return next(
        (name for key in map(column_key, wanted) for name in written if column_key(name) == key), None
    )


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():  # spreadsheets keep every number as a float
        return str(int(value))
    return "" if value is None or value != value else str(value)


@dataclass(frozen=True)
class TableReader:
    """`required` lists the columns that mark the header, each with the names that it may have."""

    required: Sequence[Sequence[str]]
    encoding: str = "utf-8"
    sheet: str | None = None
    remedy: str = ""

    def rows(self, path: Path) -> Iterator[Row]:
        suffix = suffix_of(path)
        if suffix in DELIMITED:
            return self._delimited(path)
        if suffix in SPREADSHEETS:
            return self._spreadsheet(path)
        if suffix in JSON_LINES:
            return self.json_lines(path)
        if suffix == ".json":
            return self.records(self._json(path))
        if suffix in PARQUET:
            return self.parquet([path], path.parent)
        known = ", ".join((*DELIMITED, *SPREADSHEETS, ".json", *JSON_LINES, *PARQUET))
        raise InputError(f"Cannot tell the format of {path} from its name. Use one of: {known}.")

    def _lacking(self, names: Iterable[Any]) -> str | None:
        keys = {column_key(name) for name in names if isinstance(name, str) and len(name) < 200}
        return next((wanted[0] for wanted in self.required if keys.isdisjoint(map(column_key, wanted))), None)

    def _no_column(self, place: object, seen: Sequence[Any]) -> InputError:
        if not any(map(cell_text, seen)):
            return InputError(f"{place} is empty.")
        # Without a header, the first row is a note, which a message must not quote.
        names = [cell_text(name).strip() for name in seen]
        plain = all(len(name) <= 30 and len(name.split()) <= 1 for name in names) and len(names) > 1
        listed = f" Its columns are: {', '.join(names[:20])}." if plain else ""
        return InputError(
            f"{place} has no column named {self._lacking(seen)!r}.{listed} {self.remedy}".strip()
        )

    def _header_row(self, top: Sequence[Sequence[Any]]) -> int | None:
        """The widest row with the required names, since a title above it may be one of them."""
        found = [at for at, cells in enumerate(top) if not self._lacking(cells)]
        return max(found, key=lambda at: (sum(map(bool, top[at])), -at), default=None)

    def _delimited(self, path: Path) -> Iterator[Row]:
        csv.field_size_limit(LONGEST_LINE)
        top = [line[:20_000] for line in islice(read_lines(path, self.encoding), _ROWS_ABOVE_HEADER)]
        splits = {
            mark: [next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for line in top]
            for mark in _SEPARATORS
        }
        headers = {mark: at for mark, rows in splits.items() if (at := self._header_row(rows)) is not None}
        if not headers:
            firsts = [next((cells for cells in rows if any(cells)), []) for rows in splits.values()]
            raise self._no_column(path, max(firsts, key=len))
        mark = max(headers, key=lambda mark: len(splits[mark][headers[mark]]))
        skipped, header = headers[mark], splits[mark][headers[mark]]
        reader = csv.reader(
            islice(read_lines(path, self.encoding), skipped + 1, None),
            delimiter=mark if len(header) > 1 else _NO_SEPARATOR,
            skipinitialspace=top[skipped].count(f"{mark} ") >= max(1, len(header) - 1),
            strict=True,
        )

        def numbered() -> Iterator[tuple[str, Sequence[Any]]]:
            line = skipped + 2
            try:
                for cells in reader:
                    yield f"{path}, line {line}", cells
                    line = skipped + 2 + reader.line_num
            except csv.Error as error:
                raise InputError(
                    f"{path}, line {line}: its quotes do not pair up, or the file is cut off ({error}). "
                    'Put such a text in quotes, and double each " inside it.'
                ) from None

        return self._under(path, header, numbered())

    def _spreadsheet(self, path: Path) -> Iterator[Row]:
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            book = CalamineWorkbook.from_path(path)
            names = [
                name
                for name in book.sheet_names
                if self.sheet is None or name.casefold() == self.sheet.casefold()
            ]
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in names
            }
        except CalamineError as error:
            raise InputError(
                f"{path} is not a readable spreadsheet ({error}). Save it again as .xlsx."
            ) from None
        if not sheets:
            raise InputError(f"{path} has no sheet {self.sheet!r}. It has: {', '.join(book.sheet_names)}.")
        headers = {
            name: at
            for name, rows in sheets.items()
            if (at := self._header_row(rows[:_ROWS_ABOVE_HEADER])) is not None
        }
        if not headers:
            raise self._no_column(
                path, next((row for rows in sheets.values() for row in rows if any(row)), [])
            )
        if len(headers) > 1:
            raise InputError(
                f"Several sheets of {path} fit: {', '.join(headers)}. Choose one with --sheet, or save it alone."
            )
        ((name, at),) = headers.items()
        body = (
            (f"{path}, row {number}", cells) for number, cells in enumerate(sheets[name][at + 1 :], at + 2)
        )
        return self._under(path, sheets[name][at], body)

    def _under(
        self, path: Path, header: Sequence[Any], body: Iterable[tuple[str, Sequence[Any]]]
    ) -> Iterator[Row]:
        names = [cell_text(name).strip() for name in header]
        keys = [column_key(name) for name in names if name]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise InputError(f"{path} has two columns named {repeated[0]!r}. Rename or remove one.")
        width = max(at for at, name in enumerate(names) if name) + 1
        for place, cells in body:
            typed = [cell_text(cell).strip() for cell in cells]
            if not any(typed) or [cell.lstrip("\ufeff") for cell in typed] == names:  # or a header again
                continue
            if len(cells) < width or any(typed[len(names) :]):
                raise InputError(
                    f"{place}: it has {len(cells)} cells, and the header has {len(names)}. Remove a row that "
                    "is not data, and put a text that holds the separator or a line break in quotes."
                )
            yield Row(place, {name: cell for name, cell in zip(names, cells, strict=False) if name})

    def records(self, records: Iterable[tuple[str, Any]]) -> Iterator[Row]:
        shape = None
        for place, record in records:
            if isinstance(record, str) and len(self.required) == 1:
                record = {self.required[0][0]: record}
            if not isinstance(record, dict):
                raise InputError(f"{place}: expected an object with the field {self.required[0][0]!r}.")
            if record and (keys := record.keys()) != shape:
                if self._lacking(shape := keys):
                    raise self._no_column(place, list(keys))
                if len(set(map(column_key, keys))) < len(keys):
                    raise InputError(f"{place}: two fields have the same name but for case. Rename one.")
            if record:
                yield Row(place, record)

    def json_lines(self, path: Path) -> Iterator[Row]:
        lines = enumerate(read_lines(path, self.encoding), 1)
        return self.records(
            (f"{path}, line {number}", _parse(line.lstrip("\ufeff"), path, number))
            for number, line in lines
            if not line.isspace()
        )

    def _json(self, path: Path) -> Iterator[tuple[str, Any]]:
        with open_text(path, self.encoding) as stream:
            text = stream.read(_LARGEST_JSON) if path.stat().st_size < _LARGEST_JSON else None
        if text is None or len(text) == _LARGEST_JSON:
            raise InputError(f"{path} is larger than 1 GB. Save it as JSON Lines, which is read as a stream.")
        if not text.strip():
            return
        content = _parse(text, path, 1)
        if isinstance(content, dict) and self._lacking(content):
            lists = [value for value in content.values() if isinstance(value, list)]
            content = lists[0] if len(lists) == 1 else content
        for number, record in enumerate(content if isinstance(content, list) else [content], 1):
            yield f"{path}, item {number}", record

    def parquet(self, paths: Sequence[Path], folder: Path) -> Iterator[Row]:
        return self.records(record for path in paths for record in _parquet_records(path, folder))


def _parquet_records(path: Path, folder: Path) -> Iterator[tuple[str, Any]]:
    import polars as pl

    # A partitioned table keeps some columns in its folders' names: label=x/part-0.parquet.
    named = dict(unquote(part).split("=", 1) for part in path.parent.relative_to(folder).parts if "=" in part)
    parts = {name: None if value == "__HIVE_DEFAULT_PARTITION__" else value for name, value in named.items()}
    number = 0
    try:
        table = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        for start in range(0, table.select(pl.len()).collect().item(), 20_000):
            for record in table.slice(start, 20_000).collect().iter_rows(named=True):
                number += 1
                yield f"{path}, row {number}", parts | record
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from None


def _parse(text: str, path: Path, first_line: int) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        line = first_line + (error.lineno - 1 if suffix_of(path) == ".json" else 0)
        raise InputError(
            f"{path}, line {line}: it is not valid JSON ({error.msg}). "
            "A .json file holds one list of objects, and a .jsonl file one object on each line."
        ) from None
