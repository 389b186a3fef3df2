"""Linear SVMs for hundreds of classes at once."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from medgraph.classify.core.labels import Labels
from medgraph.graphs.matrices import Columns, Matrix

_BATCH, _EPOCHS = 400, 3
_CLASSES_AT_ONCE = 64  # so that their weights stay near the processor


class _Batch(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray  # the features that these documents have
    transposed: Matrix  # those features by documents
    ridge: np.ndarray
    inverse: np.ndarray  # of the documents' kernel, with the ridge on its diagonal


def fit_jointly(
    features: Matrix, labels: Labels, cost: float, least_weight: float, seed: int
) -> tuple[Matrix, np.ndarray]:
    """Weights (features by classes), without those near 0, and intercepts. The loss is the squared hinge.

    This is ascent on the dual, a batch of documents at a time. A batch's kernel is inverted once for all the
    classes, where liblinear would pass over the corpus again for each.
    """
    random, ridge = np.random.default_rng(seed), (1 / (2 * cost * labels.document_weights)).astype(np.float32)
    parts = np.array_split(random.permutation(len(labels)), -(-len(labels) // _BATCH))
    batches = [_batch(features, rows, ridge[rows]) for rows in parts]
    order = np.concatenate([random.permutation(len(batches)) for _ in range(_EPOCHS)])
    intercepts, solved = (2 * labels.sizes / len(labels) - 1).astype(np.float32), []
    for start in range(0, len(labels.classes), _CLASSES_AT_ONCE):
        some = slice(start, start + _CLASSES_AT_ONCE)
        signs = 2 * labels.membership[:, some].toarray() - 1
        weights = _ascend(batches, order, signs, intercepts[some], features.shape[1])
        weights *= np.abs(weights) >= least_weight
        solved.append(Matrix(weights))
    return sparse.hstack(solved, "csr"), intercepts


def _batch(features: Matrix, rows: np.ndarray, ridge: np.ndarray) -> _Batch:
    own = features[rows]
    used = Columns.used_in(own)
    own = used.compact(own)
    transposed = Matrix(own.T)
    kernel = (own @ transposed).toarray() + np.diag(ridge)
    return _Batch(rows, used.keys, transposed, ridge[:, None], linalg.inv(kernel))


def _ascend(
    batches: list[_Batch], order: np.ndarray, signs: np.ndarray, intercepts: np.ndarray, width: int
) -> np.ndarray:
    weights, duals = np.zeros((width, signs.shape[1]), np.float32), np.zeros_like(signs)
    for at in order:
        rows, columns, transposed, ridge, inverse = batches[at]
        used = weights.take(columns, axis=0)
        scores = transposed.T @ used + intercepts
        # A document beyond its margin is content with the score that it has.
        targets = signs[rows] * np.maximum(signs[rows] * scores, 1)
        step = inverse @ (targets - scores - ridge * duals[rows])
        duals[rows] += step
        used += transposed @ step
        weights[columns] = used
    return weights
