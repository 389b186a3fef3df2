"""A row's labels: one in a cell, several in a cell, or a column of 0 and 1 for each."""

import ast
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from medgraph._util.label_spelling import label_key, without_invisible
from medgraph._util.progress import log
from medgraph.errors import InputError
from medgraph.loader.read_options import ReadOptions
from medgraph.loader.tables import Row, cell_text, column_key

_LIST_SEPARATORS = re.compile(r"[;|\n]")
_ANY_SEPARATOR = re.compile(r"[,;|]")
_QUOTED_LIST = re.compile(r"""\[\s*['"].*['"]\s*\]""")
_WHOLE_NUMBER = re.compile(r"\d+(\.0)?")
_YES, _NO = ("1", "true", "t", "yes", "y", "x"), ("0", "false", "f", "no", "n")


class RowLabels(NamedTuple):
    names: list[str] | None  # None where the row is unlabelled, and empty where no label applies
    multilabel: bool


class LabelReader:
    """Reads the rows of one source. `finish` then refuses what shows only in all of them together."""

    def __init__(self, options: ReadOptions, columns: tuple[str, ...] = ("label", "labels")) -> None:
        self._options, self._columns = options, columns
        self._first_places: dict[str, str] = {}
        self._comma_at: str | None = None
        self._separated = False
        self._never_set = {column_key(name): name for name in options.label_columns}

    def read(self, row: Row) -> RowLabels:
        if self._options.label_columns:
            return RowLabels(self._from_indicators(row), True)
        column = self._column(row)
        return RowLabels(None, False) if column is None else self._from_cell(row, column)

    def when_empty(self, problem: str) -> list[str] | None:
        """No label, or unlabelled, as the user has said."""
        if self._options.empty_labels is None:
            raise InputError(
                f"{problem} Say what that means: --empty-labels none (no label applies, which is learned) "
                "or --empty-labels unknown (nobody has labelled it, so training leaves it out)."
            )
        return [] if self._options.empty_labels == "none" else None

    def _column(self, row: Row) -> str | None:
        if self._options.label_column:
            return row.column(self._options.label_column)
        if row.column("label") and row.column("labels"):
            raise InputError(
                f"{row.place}: there is both `label` and `labels`. Choose one with --label-column."
            )
        return row.column(*self._columns)

    def _from_cell(self, row: Row, column: str) -> RowLabels:
        value = row.values[column]
        if isinstance(value, list | tuple | set) or getattr(value, "ndim", 0) == 1:
            return RowLabels(self._names(row, column, value), True)
        several = column_key(column) == "labels" or bool(self._options.label_separator)
        if value is None:
            return RowLabels(None, several)
        cell = row.as_text(column, value).strip()
        if cell == "[]":
            return RowLabels([], True)
        parts = self._split(cell, row) if several and isinstance(value, str) else [value]
        if names := self._names(row, column, parts):
            return RowLabels(names, several)
        if several or self._options.empty_labels == "none":
            return RowLabels(self.when_empty(f"{row.place}: the cell in {column!r} is empty."), True)
        return RowLabels(None, False)

    def _names(self, row: Row, column: str, values: Iterable[Any]) -> list[str]:
        names = list(dict.fromkeys(filter(None, (_label_text(row, column, value) for value in values))))
        if isinstance(row.values[column], str) and not _is_written_list(row.values[column].strip(), column):
            for name in names:
                self._first_places.setdefault(name, row.place)
        return names

    def _split(self, cell: str, row: Row) -> list[Any]:
        separator = self._options.label_separator
        if cell.startswith("[") and cell.endswith("]"):  # as pandas, and medgraph itself, write a list
            if items := _list_items(cell):
                return items
            if not separator:
                raise InputError(f'{row.place}: write its labels as a;b or as ["a", "b"].')
        if separator:
            return cell.split(separator)
        parts = _LIST_SEPARATORS.split(cell)
        self._separated |= len(parts) > 1
        self._comma_at = self._comma_at or (row.place if "," in cell else None)
        return parts

    def _from_indicators(self, row: Row) -> list[str] | None:
        columns = [row.column(name) or name for name in self._options.label_columns]
        if all(row.values.get(column) is None for column in columns):
            return None
        names = []
        for column in dict.fromkeys(columns):
            cell = _indicator(row.text(column))
            if cell in _YES:
                names.append(" ".join(column.split()))
                self._never_set.pop(column_key(column), None)
            elif cell and cell not in _NO:
                raise InputError(f"{row.place}: the cell in {column!r} is neither 1 nor 0. Correct it.")
            elif not cell and self.when_empty(f"{row.place}: the cell in {column!r} is empty.") is None:
                return None
        return names

    def finish(self) -> None:
        if self._never_set:
            log.warning("No row has a 1 in these label columns: %s.", ", ".join(self._never_set.values()))
        if self._comma_at and not self._separated:
            raise InputError(
                f"{self._comma_at}: a comma in `labels` may separate two labels or belong to one. "
                "Say which with --label-separator ',' or --label-separator ';'."
            )
        if not self._options.label_separator:
            self._refuse_joined_labels()
        self._refuse_numbers_in_two_forms()

    def _refuse_joined_labels(self) -> None:
        """Where Cardiology and Respiratory are classes, the two in one cell are no third class."""
        known = set(map(label_key, self._first_places))
        for label, place in self._first_places.items():
            parts = set(map(label_key, _ANY_SEPARATOR.split(label)))
            needed = 2 if "," in label else 1  # a name may well hold a comma: "Hypertension, Pulmonary"
            if _QUOTED_LIST.fullmatch(label) or (len(parts) > 1 and len(parts & known) >= needed):
                raise InputError(
                    f"{place}: one cell seems to hold several labels. Name the column `labels` and put `;` "
                    "between them, or give --label-separator ','. If it is one label, reword it."
                )

    def _refuse_numbers_in_two_forms(self) -> None:
        """Among ICD-9 codes, 401 and 401.0 differ. Among whole numbers, a spreadsheet has probably split a class."""
        labels = self._first_places
        if not all(map(_WHOLE_NUMBER.fullmatch, labels)):
            return
        for label, place in labels.items():
            whole = label.removesuffix(".0")
            if whole in labels and label_key(whole) != label_key(label):
                raise InputError(
                    f"{place}: its label differs from that of {labels[whole]} only by `.0`. "
                    "Write both alike, or give two classes clearly different names."
                )


def _label_text(row: Row, column: str, value: Any) -> str:
    if isinstance(value, float) and 100 <= value < 1000:  # the ICD-9 code 428.0 is not the category 428
        return str(value)
    return " ".join(without_invisible(row.as_text(column, value)).split())


def _indicator(cell: str) -> str:
    try:
        return cell_text(float(cell))  # 1.0, 1.00 and 1e0; and NaN is an empty cell
    except ValueError:
        return cell.strip().casefold()


def _is_written_list(cell: str, column: str) -> bool:
    return column_key(column) == "labels" and cell.startswith("[")


def _list_items(cell: str) -> list[Any] | None:
    # NumPy leaves the commas out, and Python would then join the strings into one.
    with_commas = re.sub(r"""(?<=[^\s,\[]')\s+(?=['"])""", ", ", cell)
    try:
        items = ast.literal_eval(with_commas)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
    return items if isinstance(items, list) else None
