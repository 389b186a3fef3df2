"""Chooses a table's reader by the file's name."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from medgraph.errors import InputError
from medgraph.loader.streams import suffix_of
from medgraph.loader.tables.delimited import delimited_rows, is_table
from medgraph.loader.tables.header import RequiredColumns
from medgraph.loader.tables.json_records import json_lines_records, json_records
from medgraph.loader.tables.rows import Row, column_key

DELIMITED = (".csv", ".tsv", ".tab", ".psv", ".txt")
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson")
PARQUET = (".parquet", ".pq")
_ARCHIVES = (".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z")


class TableReader:
    """`required` lists the columns that mark the header, each with the names that it may have."""

    def __init__(
        self,
        required: Sequence[Sequence[str]],
        encoding: str = "utf-8",
        sheet: str | None = None,
        remedy: str = "",
    ) -> None:
        self._required, self._encoding, self._sheet = RequiredColumns(required, remedy), encoding, sheet

    def rows(self, path: Path) -> Iterator[Row]:
        suffix = suffix_of(path)
        if suffix in DELIMITED:
            return delimited_rows(path, self._required, self._encoding)
        if suffix in SPREADSHEETS:
            from medgraph.loader.tables.spreadsheets import spreadsheet_rows

            return spreadsheet_rows(path, self._required, self._sheet)
        if suffix in JSON_LINES:
            return self.json_lines(path)
        if suffix == ".json":
            return self.records(json_records(path, self._required, self._encoding))
        if suffix in PARQUET:
            return self.parquet([path], path.parent)
        if suffix in _ARCHIVES:
            raise InputError(f"{path} is an archive. Unpack it, and name the file or folder that it holds.")
        known = ", ".join((*DELIMITED, *SPREADSHEETS, ".json", *JSON_LINES, *PARQUET))
        raise InputError(f"Cannot tell the format of {path} from its name. Use one of: {known}.")

    def is_table(self, path: Path) -> bool:
        """Whether a text file holds a table with the required columns."""
        return is_table(path, self._required, self._encoding)

    def json_lines(self, path: Path) -> Iterator[Row]:
        return self.records(json_lines_records(path, self._required, self._encoding))

    def parquet(self, paths: Sequence[Path], folder: Path) -> Iterator[Row]:
        from medgraph.loader.tables.parquet import parquet_records

        return self.records(record for path in paths for record in parquet_records(path, folder))

    def records(self, records: Iterable[tuple[str, Any]]) -> Iterator[Row]:
        required = self._required
        first, checked = required.names[0][0], None
        for place, record in records:
            if isinstance(record, str) and len(required.names) == 1:
                record = {first: record}
            if not isinstance(record, dict):
                raise InputError(f"{place}: expected an object with the field {first!r}.")
            if not record:
                continue
            if record.keys() != checked:
                checked = record.keys()
                if required.first_absent(checked):
                    raise required.absence(place, list(checked))
                if len(set(map(column_key, checked))) < len(checked):
                    raise InputError(f"{place}: two fields have the same name but for case. Rename one.")
            yield Row(place, record)
