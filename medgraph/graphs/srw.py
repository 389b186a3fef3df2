"""Supervised relevance weights (Shanavas and others, equations 1 to 3)."""

import numpy as np

from medgraph.graphs.matrices import Matrix, with_values


def class_frequencies(counts: Matrix, membership: np.ndarray) -> np.ndarray:
    """Features by classes: how many of the class's documents have the feature."""
    present = with_values(counts, np.ones(counts.nnz, np.float32))
    return np.asarray(present.T @ membership.astype(np.float32))


def srw(counts: Matrix, membership: np.ndarray) -> np.ndarray:
    """`membership` is documents by classes. A feature that no labelled document has weighs 0."""
    labelled = membership.any(axis=1, keepdims=True)
    frequencies = class_frequencies(counts, np.hstack([membership, labelled]))
    return srw_of_frequencies(frequencies[:, :-1], frequencies[:, -1], membership.sum(axis=0))


def srw_of_frequencies(in_class: np.ndarray, anywhere: np.ndarray, class_sizes: np.ndarray) -> np.ndarray:
    # Where a = 0 a class's relevance is 1, its least, so only the other cells need working out.
    features, classes = np.nonzero(in_class)
    a = in_class[features, classes].astype(np.float64)
    b, c = class_sizes[classes] - a, anywhere[features] - a
    relevance = np.ones(len(in_class))
    np.maximum.at(relevance, features, np.log2(2 + a / np.maximum(1, c)) * np.log2(2 + a / np.maximum(1, b)))
    density = np.bincount(features, a / class_sizes[classes], len(in_class)) / max(
        1, int(np.count_nonzero(class_sizes))
    )
    return np.asarray(relevance * np.log10(1 / np.where(density > 0, density, 1)))
