"""Supervised relevance weights (Shanavas and others, equations 1 to 3)."""

import numpy as np
from scipy import sparse

from medgraph.graphs.matrices import Matrix, entry_rows, with_values

# Documents by classes, or features by classes. Where classes are many, it is sparse.
ByClass = np.ndarray | Matrix


def class_frequencies(counts: Matrix, membership: ByClass) -> ByClass:
    """Features by classes: how many of the class's documents have the feature. Sparse if `membership` is."""
    present = with_values(counts, np.ones(counts.nnz, np.float32))
    return present.T @ membership.astype(np.float32)


def with_class_of_none(membership: ByClass) -> ByClass:
    """Where some documents have no class, a last column makes them a class of their own."""
    unlabelled = (membership.sum(axis=1) == 0)[:, None]
    if not unlabelled.any():
        return membership
    if sparse.issparse(membership):
        return sparse.hstack([membership, Matrix(unlabelled)], "csr")
    return np.hstack([membership, unlabelled])


def srw(counts: Matrix, membership: ByClass) -> np.ndarray:
    """`membership` is documents by classes, where an empty row means "none". An unused feature weighs 0."""
    membership = with_class_of_none(membership)
    anywhere = np.bincount(counts.indices, minlength=counts.shape[1])
    return srw_of_frequencies(class_frequencies(counts, membership), anywhere, membership.sum(axis=0))


def class_relevance(in_class: ByClass, anywhere: np.ndarray, class_sizes: np.ndarray) -> Matrix:
    """Features by classes, for the classes that have the feature. For any other it is 1, its least."""
    frequencies = _by_feature(in_class)
    a = frequencies.data
    b, c = class_sizes[frequencies.indices] - a, anywhere[entry_rows(frequencies)] - a
    return with_values(frequencies, np.log2(2 + a / np.maximum(1, c)) * np.log2(2 + a / np.maximum(1, b)))


def srw_of_frequencies(in_class: ByClass, anywhere: np.ndarray, class_sizes: np.ndarray) -> np.ndarray:
    frequencies = _by_feature(in_class)
    features, relevance = entry_rows(frequencies), np.ones(frequencies.shape[0])
    np.maximum.at(relevance, features, class_relevance(frequencies, anywhere, class_sizes).data)
    shares = np.bincount(features, frequencies.data / class_sizes[frequencies.indices], len(relevance))
    density = shares / max(1, int(np.count_nonzero(class_sizes)))
    return np.asarray(relevance * np.log10(1 / np.where(density > 0, density, 1)))


def _by_feature(in_class: ByClass) -> Matrix:
    return sparse.csr_array(in_class).astype(np.float64, copy=False)
