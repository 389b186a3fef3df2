"""Splitting documents into folds without leaks."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from medgraph._util.label_spelling import label_key
from medgraph._util.texts import is_missing
from medgraph.classify.core.labels import Labels, plain
from medgraph.errors import InputError
from medgraph.graphs.matrices import entry_rows


def split_groups(texts: Sequence[str] | np.ndarray, groups: Sequence[Any] | None = None) -> np.ndarray:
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
        else numbers.setdefault((label_key(plain(group)),), len(numbers))
        for own, group in zip(by_text, groups, strict=True)
    ]
    graph = sparse.coo_array((np.ones(len(texts)), (by_text, by_group)), shape=(len(numbers),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1][by_text])


def folds(
    labels: Labels, groups: np.ndarray, count: int, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Training and test rows. Whole groups are dealt out class by class, so each fold gets its share of each."""
    _, examples, groups, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    if len(examples) < 2:
        return
    shuffled = np.random.default_rng(seed).permutation(len(examples))
    order = np.lexsort([shuffled, -sizes, rarest_classes(labels)[examples]])
    fold = np.empty(len(examples), np.intp)
    fold[order] = np.arange(len(order)) % count
    for held_out in range(min(count, len(examples))):
        yield np.flatnonzero(fold[groups] != held_out), np.flatnonzero(fold[groups] == held_out)


def rarest_classes(labels: Labels) -> np.ndarray:
    """For each document, the smallest of its classes, or -1 if it has none."""
    rows, columns = entry_rows(labels.membership), labels.membership.indices
    largest_first = np.lexsort([-columns, -labels.sizes[columns]])
    rarest = np.full(len(labels), -1)
    rarest[rows[largest_first]] = columns[largest_first]
    return rarest
