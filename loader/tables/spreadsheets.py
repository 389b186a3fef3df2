"""Excel and OpenDocument sheets, with their cells as the screen shows them."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError

from medgraph._util.progress import log
from medgraph.errors import InputError
from medgraph.loader.tables.header import ROWS_ABOVE_HEADER, RequiredColumns, rows_under
from medgraph.loader.tables.rows import Row, cell_text

_Cells = list[list[Any]]

# Formats that only add zeros, as people use them to keep 000001 and 250.00. Excel's format 2 is 0.00.
_ZEROS = re.compile(r"(0+)(?:\.(0+))?(?:_.)?(?:;.*)?")
_ZEROS_IN_STYLES = re.compile(rb'formatCode="0[0.]|numFmtId="2"')
_ROWS_MERGED_IN_ODS = re.compile(rb'number-rows-spanned="(?!1")')


def spreadsheet_rows(path: Path, required: RequiredColumns, sheet: str | None) -> Iterator[Row]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            name, at = _sheet_and_header(path, book, required, sheet)
            content = book.get_sheet_by_name(name, load_merged_cells=path.suffix.lower() != ".ods")
            cells: _Cells = content.to_python(skip_empty_area=False, preserve_errors=True)
            merged = _merged_ranges(path, content)
    except CalamineError as error:
        raise InputError(f"{path} is not a readable spreadsheet ({error}). Save it again as .xlsx.") from None
    read = [column for column, title in enumerate(cells[at]) if required.is_read(cell_text(title))]
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        _show_zeros(path, name, cells)
    else:
        _refuse_decimals(path, cells, at, read)
    _warn_of_errors(path, cells, read)
    for (top, left), (bottom, _) in merged:
        if top > at and top < len(cells) and left < len(cells[top]):
            for row in cells[top + 1 : bottom + 1]:
                row[left] = cells[top][left]
    body = (
        (f"{path}, row {number}", list(map(_plain, row)))
        for number, row in enumerate(cells[at + 1 :], at + 2)
    )
    return rows_under(path, cells[at], body)


def _sheet_and_header(path: Path, book: Any, required: RequiredColumns, sheet: str | None) -> tuple[str, int]:
    tops = {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(False, ROWS_ABOVE_HEADER)
        for name in book.sheet_names
        if sheet is None or name.casefold() == sheet.casefold()
    }
    if not tops:
        raise InputError(f"{path} has no sheet {sheet!r}. It has: {', '.join(book.sheet_names)}.")
    headers = {name: at for name, rows in tops.items() if (at := required.header_row(rows)) is not None}
    if not headers:
        raise required.absence(path, next((row for rows in tops.values() for row in rows if any(row)), []))
    if len(headers) > 1:
        raise InputError(
            f"Several sheets of {path} fit: {', '.join(headers)}. Choose one with --sheet, or save it alone."
        )
    return next(iter(headers.items()))


def _merged_ranges(path: Path, sheet: Any) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    if path.suffix.lower() != ".ods":
        return list(sheet.merged_cell_ranges)
    if _ROWS_MERGED_IN_ODS.search(_member(path, "content.xml")):
        raise InputError(f"{path} has cells that are merged across rows. Save it as .xlsx, or unmerge them.")
    return []


def _member(path: Path, name: str) -> bytes:
    if not zipfile.is_zipfile(path):
        return b""
    with zipfile.ZipFile(path) as archive:
        return archive.read(name) if name in archive.namelist() else b""


def _show_zeros(path: Path, sheet: str, cells: _Cells) -> None:
    """Calamine is quick but knows no formats, so openpyxl reads the sheet again where there are such."""
    if not _ZEROS_IN_STYLES.search(_member(path, "xl/styles.xml")):
        return
    import openpyxl

    with (
        warnings.catch_warnings(action="ignore"),  # about parts of the workbook that are not read
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
    ):
        book[sheet].reset_dimensions()
        for row, formatted in zip(cells, book[sheet].iter_rows(min_row=1, min_col=1), strict=False):
            for column, cell in enumerate(formatted[: len(row)]):
                if type(row[column]) in (int, float) and (
                    zeros := _ZEROS.fullmatch(cell.number_format or "")
                ):
                    row[column] = _padded(row[column], len(zeros[1]), len(zeros[2] or ""))


def _padded(number: float, digits: int, decimals: int) -> Any:
    """Zeros are added, and no digit is rounded away."""
    shown = f"{number:0{digits + bool(decimals) + decimals}.{decimals}f}"
    return shown if float(shown) == number and shown != cell_text(number) else number


def _refuse_decimals(path: Path, cells: _Cells, header: int, columns: list[int]) -> None:
    for number, row in enumerate(cells[header + 1 :], header + 2):
        for column in columns:
            if isinstance(row[column], float) and not row[column].is_integer():
                raise InputError(
                    f"{path}, row {number}: {cells[header][column]!r} holds a decimal number, and this format "
                    "does not tell medgraph 250.1 from 250.10. Save the sheet as .xlsx or CSV."
                )


def _warn_of_errors(path: Path, cells: _Cells, columns: list[int]) -> None:
    rows = [
        at for at, row in enumerate(cells, 1) if any(isinstance(row[each], CellError) for each in columns)
    ]
    if rows:
        log.warning(
            "%s, row %d: a cell shows an error such as #N/A, and is read as missing (rows like it: %d).",
            *(path, rows[0], len(rows)),
        )


def _plain(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**63:  # every number is kept as a float
        return int(cell)
    return None if isinstance(cell, CellError) else cell
