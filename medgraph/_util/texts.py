"""Texts as callers pass them, and their division into batches."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from medgraph.errors import InputError

T = TypeVar("T")

LONGEST_TEXT = 10_000_000
BATCH_CHARACTERS = 1_000_000
_BATCH_DOCUMENTS = 10_000


def in_batches(
    items: Iterable[T], size_of: Callable[[T], int], limit: int = BATCH_CHARACTERS
) -> Iterator[list[T]]:
    """Batches that are large enough for NumPy and small enough for the processor's cache."""
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= limit or len(batch) >= _BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def as_texts(texts: Any, allow_missing: bool = True) -> list[str]:
    """A list, array, or pandas or Polars column as a list of strings. A missing text is empty."""
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise InputError("Expected several texts, such as a list of strings. For one text, pass [text].")
    shape: tuple[int, ...] = getattr(texts, "shape", ())
    if len(shape) == 2:
        if shape[1] != 1:
            raise InputError(f"Expected one column of texts, and got a table of {shape[1]} columns.")
        texts = np.asarray(texts)[:, 0]
    checked = list(texts)
    for position, text in enumerate(checked):
        if not isinstance(text, str):
            if not is_missing(text):
                raise InputError(f"Text {position} is of type {type(text).__name__}. Pass strings.")
            if not allow_missing:
                raise InputError(f'Text {position} is missing. Drop its row, or fill it with "".')
            checked[position] = ""
        elif len(text) > LONGEST_TEXT:
            raise InputError(f"Text {position} is longer than {LONGEST_TEXT:,} characters. Split it.")
    return checked


def is_missing(value: Any) -> bool:
    """None, NaN or pandas' NA."""
    return value is None or type(value).__name__ == "NAType" or (isinstance(value, float) and value != value)
