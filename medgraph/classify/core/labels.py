"""Which documents belong to which classes, and how to split them without leaks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from medgraph._util.label_spelling import label_key, preferred_spellings
from medgraph._util.texts import is_missing
from medgraph.errors import InputError


@dataclass(frozen=True)
class Labels:
    classes: list[Any]
    matrix: np.ndarray  # documents by classes
    multilabel: bool

    @classmethod
    def of(cls, values: Iterable[Any], other_classes: Iterable[Any] = ()) -> Self:
        """From one label, a list of labels, or None for each document."""
        rows, multilabel = [], False
        for value in values:
            several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
            multilabel |= several
            given = [_plain(label) for label in (value if several else [value])]
            rows.append([label for label in given if not is_missing(label) and label != ""])
        uses = Counter(label for row in rows for label in row)
        uses.update(dict.fromkeys(other_classes, 0))
        spellings = preferred_spellings(uses)
        if len({isinstance(label, str) for label in spellings}) > 1:
            raise InputError("Some labels are text and some are numbers. Make them all the same type.")
        classes = sorted(set(spellings.values()))
        columns = {label: column for column, label in enumerate(classes)}
        matrix = np.zeros((len(rows), len(classes)), bool)
        for position, row in enumerate(rows):
            for label in row:
                matrix[position, columns[spellings[label]]] = True
        return cls(classes, matrix, multilabel)

    def __len__(self) -> int:
        return len(self.matrix)

    @property
    def labelled(self) -> np.ndarray:
        return np.flatnonzero(self.matrix.any(axis=1))

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, matrix=self.matrix[rows])

    def columns(self, labels: Iterable[Any]) -> np.ndarray:
        known = {label_key(label): column for column, label in enumerate(self.classes)}
        return np.array([known[label_key(label)] for label in labels], np.intp)


def _plain(label: Any) -> Any:
    return label.item() if isinstance(label, np.generic) else label


def units(texts: Sequence[str] | np.ndarray, groups: Sequence[Any] | None = None) -> np.ndarray:
    """Numbers that documents share if they must stay together: the same text, or the same group."""
    numbers: dict[Any, int] = {}
    by_text = [numbers.setdefault(hash(" ".join(text.lower().split())), len(numbers)) for text in texts]
    if groups is None:
        return np.array(by_text, np.intp)
    if len(groups) != len(texts):
        raise InputError(
            f"There are {len(texts):,} texts and {len(groups):,} groups. Give one group for each."
        )
    by_group = [
        own
        if is_missing(group) or group == ""
        else numbers.setdefault((label_key(_plain(group)),), len(numbers))
        for own, group in zip(by_text, groups, strict=True)
    ]
    graph = sparse.coo_array((np.ones(len(texts)), (by_text, by_group)), shape=(len(numbers),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1][by_text])


def folds(labels: Labels, unit: np.ndarray, count: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Training and test rows. Whole units are dealt out class by class, so each fold gets its share of each."""
    _, examples, unit, sizes = np.unique(unit, return_index=True, return_inverse=True, return_counts=True)
    if len(examples) < 2:
        return
    rarest = np.where(labels.matrix[examples], labels.matrix.sum(axis=0), np.inf).argmin(axis=1)
    order = np.lexsort([np.random.default_rng(seed).permutation(len(examples)), -sizes, rarest])
    fold = np.empty(len(examples), np.intp)
    fold[order] = np.arange(len(order)) % count
    for held_out in range(min(count, len(examples))):
        yield np.flatnonzero(fold[unit] != held_out), np.flatnonzero(fold[unit] == held_out)
