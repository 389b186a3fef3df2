"""How much each training document counts, from `sample_weight` and `class_weight`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from medgraph.classify.core.labels import Labels
from medgraph.classify.core.training_set import TrainingSet
from medgraph.errors import InputError
from medgraph.graphs.matrices import entry_rows


def checked_weights(given: Any, name: str) -> np.ndarray:
    try:
        weights = np.asarray(given, float)
    except (TypeError, ValueError):
        weights = np.array([np.nan])
    if weights.ndim != 1 or not np.isfinite(weights).all() or (weights < 0).any():
        raise InputError(f"{name} must be a sequence of numbers, none negative or missing.")
    return weights


def weighted(task: TrainingSet, weights: np.ndarray) -> TrainingSet:
    """The task with these weights on top of its own, at a mean of 1. A document of weight 0 is left out."""
    weights = weights * task.labels.document_weights
    if len(weights) and not weights.any():
        raise InputError("Every labelled document has the weight zero. Give some a weight above 0.")
    kept = np.flatnonzero(weights)
    task, weights = task.take(kept), weights[kept]
    even = (weights == weights[:1]).all()
    return replace(task, labels=replace(task.labels, weights=None if even else weights / weights.mean()))


def by_class(labels: Labels, class_weight: str | Mapping[Any, float]) -> np.ndarray:
    """Each document's weight: the largest among its labels. The key None stands for "no label applies"."""
    unlabelled = np.diff(labels.membership.indptr) == 0
    if isinstance(class_weight, str):  # balanced
        sizes = np.append(labels.document_weights @ labels.membership, labels.document_weights @ unlabelled)
        of_class = 1 / np.where(sizes > 0, sizes, 1)
    else:
        of_class = np.ones(len(labels.classes) + 1)
        columns = [
            -1 if label is None else labels.column_named(label, "class_weight") for label in class_weight
        ]
        of_class[columns] = checked_weights(list(class_weight.values()), "The values of class_weight")
    weights = np.where(unlabelled, of_class[-1], 0)
    np.maximum.at(weights, entry_rows(labels.membership), of_class[labels.membership.indices])
    return weights
