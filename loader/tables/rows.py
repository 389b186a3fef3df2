"""A row of any table, and its cells as the text that was typed."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from medgraph.errors import InputError

_WHOLE_NUMBER_AS_FLOAT = re.compile(r"\d+\.0")
_MISSING_KEYS = ("NA", "N/A", "NaN", "nan", "<NA>", "NULL", "null", "None", "\\N")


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
        if isinstance(value, str):
            return value
        if isinstance(value, list | dict):
            raise InputError(f"{self.place}: {column!r} holds a list or object, and one value is expected.")
        try:
            return value.decode() if isinstance(value, bytes) else cell_text(value)
        except UnicodeDecodeError:
            raise InputError(
                f"{self.place}: {column!r} holds bytes that are not UTF-8. Export the column as text."
            ) from None


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    return "_".join(name.replace("\ufeff", "").replace("-", " ").replace("_", " ").casefold().split())


@lru_cache(maxsize=256)
def _find_column(written: tuple[str, ...], wanted: tuple[str, ...]) -> str | None:
    return next(
        (name for key in map(column_key, wanted) for name in written if column_key(name) == key), None
    )


def key_text(cell: str) -> str:
    """The id of an admission or a patient, or "" for what R, pandas and databases write in place of none."""
    key = cell.strip()
    if _WHOLE_NUMBER_AS_FLOAT.fullmatch(key):  # as pandas writes MIMIC-III's HADM_ID, which has gaps
        return key.removesuffix(".0")
    return "" if key in _MISSING_KEYS else key


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():  # pandas makes floats of whole numbers beside a gap
        return str(int(value))
    return "" if value is None or value != value else str(value)
