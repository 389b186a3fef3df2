"""Which row of a table is its header, and which rows under it are data."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from medgraph.errors import InputError
from medgraph.loader.tables.rows import Row, cell_text, column_key

ROWS_ABOVE_HEADER = 50

_LONGEST_COLUMN_NAME = 200
_USUAL_COLUMN = re.compile(r"([a-z]+_){0,2}(id|text|labels?|title|body|code|name|date|category|concept)")
_IDENTIFYING_COLUMNS = ("id", "label", "labels", "code", "icd_code", "icd9_code", "parent", "parents")


@dataclass(frozen=True)
class RequiredColumns:
    """The columns that mark the header, each with the names that it may have."""

    names: Sequence[Sequence[str]]
    remedy: str = ""

    def first_absent(self, cells: Iterable[Any]) -> str | None:
        keys = _keys(cells)
        return next((names[0] for names in self.names if keys.isdisjoint(map(column_key, names))), None)

    def is_read(self, column: str) -> bool:
        """Whether the exact spelling of this column's numbers can change a result."""
        required = (column_key(name) for names in self.names for name in names)
        return column_key(column) in (*_IDENTIFYING_COLUMNS, *required)

    def header_row(self, top: Sequence[Sequence[Any]]) -> int | None:
        """A title above the header may read "Text" as well, and so may a cell of data."""
        widths = [sum(bool(cell_text(cell).strip()) for cell in cells) for cells in top]
        fitting = [at for at, cells in enumerate(top) if not self.first_absent(cells)]
        for at in fitting:
            opens_the_table = widths[at] > max(widths[:at], default=0)
            under_a_fitting_row = at != fitting[0]
            if widths[at] > 1 and (
                self.is_surely_header(top[at]) or (opens_the_table and not under_a_fitting_row)
            ):
                return at
        return next((at for at in fitting if max(widths[:at], default=0) <= 1), None)

    def is_surely_header(self, cells: Sequence[Any]) -> bool:
        if self.first_absent(cells):
            return False
        required = {column_key(name) for names in self.names for name in names}
        return sum(key in required or bool(_USUAL_COLUMN.fullmatch(key)) for key in _keys(cells)) > 1

    def absence(self, place: object, cells: Sequence[Any]) -> InputError:
        names = [name for cell in cells if (name := cell_text(cell).strip())]
        if not names:
            return InputError(f"{place} is empty.")
        # Without a header, the first row is a patient's data, which a message must not quote.
        keys = list(map(column_key, names))
        plain = all(re.fullmatch(r"[a-z]{1,20}\d{0,2}(_[a-z]{1,20}){0,2}", key) for key in keys)
        named = any(map(_USUAL_COLUMN.fullmatch, keys))
        listed = f" Its columns are: {', '.join(names)}." if plain and named else ""
        return InputError(
            f"{place} has no column named {self.first_absent(cells)!r}.{listed} {self.remedy}".strip()
        )


def _keys(cells: Iterable[Any]) -> set[str]:
    return {column_key(cell) for cell in cells if isinstance(cell, str) and len(cell) < _LONGEST_COLUMN_NAME}


def rows_under(path: Path, header: Sequence[Any], body: Iterable[tuple[str, Sequence[Any]]]) -> Iterator[Row]:
    """Without empty rows, and without the header where it is repeated."""
    names = [cell_text(name).replace("\ufeff", "").strip() for name in header]
    keys = [column_key(name) for name in names if name]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"{path} has two columns named {repeated[0]!r}. Rename or remove one.")
    width = named_width(names)
    for place, cells in body:
        typed = [cell_text(cell).strip() for cell in cells]
        if not any(typed) or [typed[0].lstrip("\ufeff").strip('"'), *typed[1:]] == names:
            continue
        if len(cells) < width or any(typed[len(names) :]):
            raise wrong_width(place, len(cells), len(names))
        yield Row(place, {name: cell for name, cell in zip(names, cells, strict=False) if name})


def named_width(header: Sequence[str]) -> int:
    return max(at for at, name in enumerate(header) if name.strip()) + 1


def wrong_width(place: str, cells: int, columns: int) -> InputError:
    return InputError(
        f"{place}: it has {cells} cells, and the header has {columns}. Remove a row that "
        "is not data, and put a text that holds the separator or a line break in quotes."
    )
