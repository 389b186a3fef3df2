"""The texts that a model is asked about, one for each row that the caller gave."""

from collections.abc import Iterable, Mapping
from typing import Any

from medgraph._util.texts import as_texts, is_missing
from medgraph.errors import InputError
from medgraph.loader.documents import Document
from medgraph.loader.tables import cell_text, column_key


def texts_of(given: Any) -> list[str]:
    """From texts, or from dictionaries or a table with `text` and perhaps `title`.

    Unlike the readers of files it skips no empty row and minds no id, since answers go by position.
    """
    if len(getattr(given, "columns", ())) > 1:  # pandas or Polars
        return _of_columns({name: given[name] for name in given.columns}, "The table")
    if isinstance(given, Mapping):
        raise InputError("Expected several documents. For one dictionary, pass [document].")
    if (
        isinstance(given, Iterable)
        and not isinstance(given, str | bytes)
        and len(getattr(given, "shape", ())) < 2
    ):
        given = [_of_record(each, at) if isinstance(each, Mapping) else each for at, each in enumerate(given)]
    return as_texts(given)


def _of_record(record: Mapping[Any, Any], position: int) -> str:
    return _of_columns({name: [value] for name, value in record.items()}, f"Document {position}")[0]


def _of_columns(columns: Mapping[Any, Any], place: str) -> list[str]:
    by_key = {column_key(str(name)): column for name, column in columns.items()}
    if "text" not in by_key:
        raise InputError(f"{place} has no column `text`. Rename yours, or pass that column alone.")
    texts = as_texts(by_key["text"])
    if "title" not in by_key:
        return texts
    titles = ("" if is_missing(title) else " ".join(cell_text(title).split()) for title in by_key["title"])
    return [Document("", text, title=title).full_text for text, title in zip(texts, titles, strict=True)]
