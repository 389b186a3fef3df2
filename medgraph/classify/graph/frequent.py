"""The linear part where classes are many: one view, for the frequent classes alone, solved for all at once."""

from collections.abc import Mapping

import numpy as np
from scipy import linalg, sparse

from medgraph._util.progress import track
from medgraph.classify.core.features import Counting
from medgraph.classify.core.labels import Labels
from medgraph.classify.core.training_set import TrainingSet
from medgraph.classify.graph.blocks import Block, scaled
from medgraph.classify.graph.linear import Fold, LinearFit, LinearModel
from medgraph.graphs.matrices import Columns, Matrix

# These bound the solver's table, however many classes, features and documents there are.
_MOST_CLASSES, _MOST_FEATURES = 600, 25_000
_FEWEST_DOCUMENTS = 5  # of a class. A rarer one is known by its triggers and names
_FEWEST_WITH_FEATURE = 3
_LENGTHS = {"concepts": 0.5, "flagged": 0.15, "opening": 0.3, "affixes": 0.5, "phrases": 0.6}  # of the blocks
_COST = 0.6  # times the user's C
_LEAST_WEIGHT = 0.06  # smaller ones change no answer, and are nine in ten
_LOG_ODDS = 4.0  # for a margin of 1
_BATCH, _EPOCHS = 400, 3


def fit_frequent_classes(task: TrainingSet, counting: Counting, cost: float, seed: int) -> LinearFit:
    wide, labels = counting.matrices(task.corpus, _LENGTHS), task.labels
    folds = []
    for train, test in track(list(task.inner_folds(seed)), "Frequent labels"):
        model = _fit({kind: matrix[train] for kind, matrix in wide.items()}, labels.take(train), cost, seed)
        scores, _ = model.scores({kind: matrix[test] for kind, matrix in wide.items()}, len(test))
        folds.append(Fold(train, test, model.classes, scores))
    return LinearFit(_fit(wide, labels, cost, seed), folds, {})


def _fit(wide: Mapping[str, Matrix], labels: Labels, cost: float, seed: int) -> LinearModel:
    size = len(labels)
    classes = _commonest(labels.membership, _MOST_CLASSES, _FEWEST_DOCUMENTS)
    if not len(classes):
        return LinearModel(classes, [], np.empty(0, np.float32))
    columns, scales, features = {}, {}, []
    for kind, length in _LENGTHS.items():
        columns[kind] = Columns(_commonest(wide[kind], _MOST_FEATURES, _FEWEST_WITH_FEATURE))
        counts = columns[kind].compact(wide[kind])
        frequency = np.bincount(counts.indices, minlength=counts.shape[1])
        scales[kind] = (1 + np.log((1 + size) / (1 + frequency))).astype(np.float32)
        features.append(scaled(counts, scales[kind]) * np.float32(length))
    weights, intercepts = _solve(
        sparse.hstack(features, "csr"), labels.of_classes(classes), cost * _COST, seed
    )
    by_kind = np.split(weights, np.cumsum([len(each) for each in columns.values()])[:-1])
    blocks = []
    for (kind, length), own in zip(_LENGTHS.items(), by_kind, strict=True):
        own[np.abs(own) < _LEAST_WEIGHT] = 0
        blocks.append(Block(kind, columns[kind], scales[kind], Matrix(own) * np.float32(length * _LOG_ODDS)))
    return LinearModel(classes, blocks, intercepts * np.float32(_LOG_ODDS))


def _commonest(matrix: Matrix, most: int, at_least: int) -> np.ndarray:
    columns, counts = np.unique(matrix.indices, return_counts=True)
    ranked = np.argsort(-counts, kind="stable")[:most]
    return np.sort(columns[ranked[counts[ranked] >= at_least]])


def _solve(features: Matrix, labels: Labels, cost: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Weights (features by classes) and intercepts of SVMs with a squared hinge loss.

    This is ascent on the dual, a batch of documents at a time. A batch's kernel is factorised once for all the
    classes, where liblinear would pass over the corpus again for each.
    """
    membership = labels.membership
    size, width = membership.shape
    intercepts = (2 * membership.mean(axis=0) - 1).astype(np.float32)
    weights = np.zeros((features.shape[1], width), np.float32)
    random, ridge = np.random.default_rng(seed), np.float32(1 / (2 * cost)) / labels.document_weights
    batches = []
    for rows in np.array_split(random.permutation(size), -(-size // _BATCH)):
        own = features[rows]
        used = Columns.used_in(own)
        transposed = Matrix(used.compact(own).T)
        kernel = (transposed.T @ transposed).toarray() + np.diag(ridge[rows])
        inverse = linalg.inv(kernel, assume_a="pos")
        batches.append((rows, own, used.keys, transposed, inverse, np.zeros((len(rows), width), np.float32)))
    for _ in range(_EPOCHS):
        for at in random.permutation(len(batches)):
            rows, own, used, transposed, inverse, duals = batches[at]
            signs = 2 * membership[rows].toarray() - 1
            scores = own @ weights + intercepts
            # A document beyond its margin is content with the score that it has.
            targets = signs * np.maximum(signs * scores, 1)
            step = inverse @ (targets - scores - ridge[rows, None] * duals)
            duals += step
            weights[used] += transposed @ step
    return weights, intercepts
