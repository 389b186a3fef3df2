"""CSV and its kin, with the slips of files that were joined together without quoting."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from medgraph.errors import InputError
from medgraph.loader.streams import LONGEST_LINE, read_lines
from medgraph.loader.tables.header import (
    ROWS_ABOVE_HEADER,
    RequiredColumns,
    named_width,
    rows_under,
    wrong_width,
)
from medgraph.loader.tables.rows import Row

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_LONGEST_HEADER = 1_000_000
_THOUSANDS = re.compile(r"\d{1,3},\d{3}\b")
_HOW_TO_QUOTE = 'Put such a text in quotes, and double each " inside it.'

_Body = Iterator[tuple[str, list[str]]]


def delimited_rows(path: Path, required: RequiredColumns, encoding: str) -> Iterator[Row]:
    top = _top_lines(path, encoding)
    splits = {mark: _split(top, mark) for mark in _SEPARATORS}
    headers = {mark: at for mark, rows in splits.items() if (at := required.header_row(rows)) is not None}
    if not headers:
        firsts = [next((cells for cells in rows if any(cells)), []) for rows in splits.values()]
        raise required.absence(path, max(firsts, key=len))
    mark = max(headers, key=lambda mark: len(splits[mark][headers[mark]]))
    above, header = headers[mark], splits[mark][headers[mark]]
    spaced = top[above].count(f"{mark} ") >= max(1, len(header) - 1)
    lines = islice(read_lines(path, encoding), above + 1, None)
    body = _records(path, lines, above + 2, mark if len(header) > 1 else _NO_SEPARATOR, spaced)
    return rows_under(path, header, _without_shifted_cells(body, header))


def is_table(path: Path, required: RequiredColumns, encoding: str) -> bool:
    """Excel saves tables as .txt, and a note may open with "Contact by phone, text, or email"."""
    top = _top_lines(path, encoding)
    for mark in _SEPARATORS:
        rows = _split(top, mark)
        if (at := required.header_row(rows)) is None or len(rows[at]) < 2:
            continue
        unlike_prose = at == 0 and (mark == "\t" or f"{mark} " not in top[at])
        if unlike_prose or required.is_surely_header(rows[at]):
            return True
    return False


def _top_lines(path: Path, encoding: str) -> list[str]:
    return [line[:_LONGEST_HEADER] for line in islice(read_lines(path, encoding), ROWS_ABOVE_HEADER)]


def _split(lines: Sequence[str], mark: str) -> list[list[str]]:
    csv.field_size_limit(LONGEST_LINE)
    return [next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for line in lines]


def _records(path: Path, lines: Iterable[str], first_line: int, mark: str, spaced: bool) -> _Body:
    reader = csv.reader(lines, delimiter=mark, skipinitialspace=spaced, strict=True)
    line = first_line
    try:
        for cells in reader:
            following = first_line + reader.line_num
            if following > line + 1 and _swallows_rows(cells, mark):
                raise InputError(
                    f"{path}, line {line}: a quote opens here and closes on line {following - 1}, "
                    f"around what look like whole rows. {_HOW_TO_QUOTE} If it is one text, use JSON Lines."
                )
            yield f"{path}, line {line}", cells
            line = following
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: its quotes do not pair up, or the file is cut off ({error}). {_HOW_TO_QUOTE}"
        ) from None


def _swallows_rows(cells: list[str], mark: str) -> bool:
    """Whether every line of a record would be a row like the others, were its quotes mere characters."""
    at = next(at for at, cell in enumerate(cells) if "\n" in cell or "\r" in cell)
    first_line = cells[at].partition("\n")[0].partition("\r")[0]
    if first_line.count(mark) != len(cells) - at - 1 or mark not in cells[at]:  # most notes end here, quickly
        return False
    lines = [line for line in mark.join(cells).splitlines() if line]
    rows = [line.split(mark) for line in lines]
    if len(rows) < 2 or any(len(row) != len(cells) for row in rows):
        return False
    if any(_THOUSANDS.match(line) and len(cells) == 2 for line in lines[1:]):
        return False
    columns = list(zip(*rows, strict=True))
    if not all(any(map(str.isalpha, text)) for text in columns.pop(at)):
        return False
    if any(cell.startswith(" ") for row in rows for cell in row[1:]):  # as after a comma in prose
        return False
    numbered = [{any(map(str.isdigit, cell)) for cell in column if cell} for column in columns]
    if {True, False} in numbered:
        return False
    return {True} in numbered or mark == "\t" or len(rows) > 2


def _without_shifted_cells(body: _Body, header: list[str]) -> _Body:
    """A separator in an unquoted text pushes the cells along, and may push only an empty one off the end.

    That differs from a separator at the end of every row.
    """
    width = named_width(header)
    overlong: InputError | None = None
    exact = False
    for place, cells in body:
        if len(cells) > len(header) or any(cells[width:]):
            error = wrong_width(place, len(cells), width)
            if any(cell.startswith(" ") for cell in cells[1:width]):
                raise error
            if len(cells) > len(header) and any(cells):
                overlong = overlong or error
        elif any(cells) and cells[1:] != header[1:]:
            exact = True
        if overlong and exact:
            raise overlong
        yield place, cells
