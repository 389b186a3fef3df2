"""Which documents belong to which classes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from medgraph._util.label_spelling import label_key
from medgraph._util.texts import is_missing
from medgraph.errors import InputError
from medgraph.graphs.matrices import Matrix, from_rows


@dataclass(frozen=True)
class Labels:
    classes: list[Any]
    membership: Matrix  # documents by classes, with a 1 for each label
    multilabel: bool
    answered: np.ndarray  # False for an unlabelled document, and True for one to which no label applies
    weights: np.ndarray | None = None  # how much each document counts, if not all alike

    @classmethod
    def of(cls, values: Iterable[Any], other_classes: Iterable[Any] = ()) -> Self:
        """From one label, a list of labels, an empty list for none, or None for each document."""
        values = list(values)
        rows = [set(labels_in(value)) for value in values]
        distinct = {*other_classes}.union(*rows)
        if len({isinstance(label, str) for label in distinct}) > 1:
            raise InputError("Some labels are text and some are numbers. Make them all the same type.")
        classes = sorted(distinct)
        column_of = {label: column for column, label in enumerate(classes)}
        columns = np.array(
            [column for row in rows for column in sorted(map(column_of.__getitem__, row))], int
        )
        owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        membership = from_rows(owners, columns, np.ones(len(columns), np.float32), (len(rows), len(classes)))
        lists = np.array(list(map(is_list, values)), bool)
        return cls(classes, membership, bool(lists.any()), lists | (np.diff(membership.indptr) > 0))

    def __len__(self) -> int:
        return len(self.answered)

    @cached_property
    def matrix(self) -> np.ndarray:
        """`membership` as a dense table, for the methods that are made for few classes."""
        return np.asarray(self.membership.astype(bool).toarray())

    @cached_property
    def sizes(self) -> np.ndarray:
        """Each class's count of documents."""
        return np.bincount(self.membership.indices, minlength=len(self.classes))

    @property
    def document_weights(self) -> np.ndarray:
        return np.ones(len(self), np.float32) if self.weights is None else self.weights.astype(np.float32)

    @property
    def labelled(self) -> np.ndarray:
        return np.flatnonzero(self.answered)

    @property
    def has_none(self) -> bool:
        """Whether there is a document to which no label applies."""
        return bool((self.answered & (np.diff(self.membership.indptr) == 0)).any())

    def take(self, rows: np.ndarray) -> Self:
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, membership=self.membership[rows], answered=self.answered[rows], weights=weights)

    def of_classes(self, columns: np.ndarray) -> Self:
        classes = [self.classes[column] for column in columns]
        return replace(self, classes=classes, membership=self.membership[:, columns])

    def columns(self, labels: Iterable[Any]) -> np.ndarray:
        column_of = {label: column for column, label in enumerate(self.classes)}
        return np.array([column_of[label] for label in labels], np.intp)

    def column_named(self, label: Any, option: str = "--positive") -> int:
        """The class that a user means, who may have typed it in another way."""
        if label in self.classes:
            return self.classes.index(label)
        spellings = list(map(str, self.classes))
        keys = list(map(label_key, spellings))
        if label_key(str(label)) not in keys:
            raise InputError(
                f"No document has the label {label!r}. Check {option} against {', '.join(spellings[:10])}."
            )
        return keys.index(label_key(str(label)))


def is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def labels_in(value: Any) -> list[Any]:
    given = [plain(label) for label in (value if is_list(value) else [value])]
    return [label for label in given if not is_missing(label) and label != ""]


def plain(label: Any) -> Any:
    return label.item() if isinstance(label, np.generic) else label
