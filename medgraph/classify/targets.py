"""scikit-learn's `y`, in each of its forms, as the labels that training takes."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.multiclass import type_of_target

from medgraph._util.progress import log
from medgraph._util.texts import is_missing
from medgraph.classify.core.training_set import Knowledge, labelled_pairs
from medgraph.errors import InputError

Pairs = list[tuple[Any, str]]


class Targets(NamedTuple):
    values: list[Any]  # for each text: a label, a list of labels, or None
    indicator_width: int = 0  # the columns of `y`, if it is a matrix of 0 and 1


def read_targets(y: Any) -> Targets:
    if isinstance(y, str) or not (isinstance(y, Iterable) or hasattr(y, "__array__")):
        raise InputError("Expected a label for each text, such as a list of strings.")
    if sparse.issparse(y) or _has_rows_of_bits(y):
        return _of_indicators(sparse.csr_array(y))
    if hasattr(y, "__array__") and len(getattr(y, "shape", ())) != 1:
        table = np.asarray(y)
        if table.ndim == 2 and table.shape[1] > 1:
            return _of_indicators(table)
        y = table.ravel()
    values = list(y)
    _refuse_measurements(values)
    return Targets(values)


def _has_rows_of_bits(y: Any) -> bool:
    """Whether it is an indicator matrix written as lists."""
    if not isinstance(y, list | tuple) or not y:
        return False
    rows = all(isinstance(row, list | tuple | np.ndarray) for row in y)
    return rows and all(len(row) == len(y[0]) > 1 and set(row) <= {0, 1} for row in y)


def _of_indicators(table: Any) -> Targets:
    cells = table.data if sparse.issparse(table) else table
    if not set(cells.ravel().tolist()) <= {0, 1}:
        raise InputError(
            "A matrix of labels must hold only 0 and 1. Otherwise give a list of labels for each text."
        )
    return Targets(sparse.lil_array(table.astype(bool)).rows.tolist(), table.shape[1])


def _refuse_measurements(values: list[Any]) -> None:
    fractions = [
        float(value) for value in values if isinstance(value, float | np.floating) and value == value
    ]
    if fractions and (not np.isfinite(fractions).all() or type_of_target(fractions) == "continuous"):
        raise InputError(
            "Unknown label type: continuous. A classifier needs classes, so cut the values into ranges first."
        )


def knowledge_for(targets: Targets, references: Knowledge, anchors: Knowledge) -> tuple[Pairs, Pairs]:
    """The references and anchors, with their labels as `y` has them.

    `cross_val_predict` and ensembles replace the labels by their places in sorted order, and do not
    say so. The references and anchors must then name every class, so that their places are known.
    """
    texts, concepts = labelled_pairs(references, "references"), labelled_pairs(anchors, "anchors")
    named = {label for label, _ in texts + concepts}
    for given in (references, anchors):
        if isinstance(given, Mapping):
            named.update(given)
    numbers = set(range(targets.indicator_width)) or _class_numbers(targets.values)
    if not named or not numbers:
        return texts, concepts
    as_in_y = _numbered(named, numbers)
    return [(as_in_y[label], text) for label, text in texts], [
        (as_in_y[label], each) for label, each in concepts
    ]


def _class_numbers(values: list[Any]) -> set[int]:
    """The labels, if all are whole numbers."""
    given = [value for value in values if not is_missing(value)]
    return set(map(int, given)) if all(isinstance(value, int | np.integer) for value in given) else set()


def _numbered(named: set[Any], numbers: set[int]) -> dict[Any, Any]:
    by_spelling = {str(number): number for number in numbers}  # a file's labels are always text
    if all(str(label) in by_spelling for label in named):
        return {label: by_spelling[str(label)] for label in named}
    textual = {isinstance(label, str) for label in named}
    if min(numbers) >= 0 and max(numbers) == len(named) - 1 and len(textual) == 1:
        places = {label: place for place, label in enumerate(sorted(named))}
        if textual == {False} and any(label != place for label, place in places.items()):
            log.warning("The labels in y are read as the places of the described classes: %s.", places)
        return places
    if textual == {False}:
        return {label: label for label in named}
    raise InputError(
        f"y has the numbers {min(numbers)} to {max(numbers)} as labels, and the references and anchors name "
        f"{len(named)} classes by text. Label both alike or, where scikit-learn numbers the classes for you, name "
        "exactly the classes of y, with an empty list for one that has no anchor: {'a': 'Asthma', 'b': []}."
    )
