"""Training the `kernel` method, as Shanavas and others published it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from medgraph.classify.corpus import Corpus
from medgraph.classify.kernel_scorer import KernelScorer
from medgraph.classify.labels import Labels
from medgraph.classify.model import Decision
from medgraph.classify.stacking import calibrate
from medgraph.classify.svm import fit_svm
from medgraph.classify.task import Task
from medgraph.errors import InputError
from medgraph.graphs.enrichment import GraphSpace, links_among
from medgraph.graphs.matrices import Columns
from medgraph.graphs.srw import srw

COSTS = (0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
_USUAL_SCALE = 4.0

# The similarity of parent and child, or a function from concept ids to a whole matrix S.
Similarity = float | Callable[[list[str]], Any]


def train_kernel(
    task: Task, costs: Sequence[float], similarity: Similarity, reduction: float, count_all: bool, seed: int
) -> tuple[KernelScorer, Decision, dict[str, Any]]:
    def features_of(corpus: Corpus, labels: Labels) -> tuple[GraphSpace, Any]:
        space = graph_space(corpus, labels, similarity, reduction, count_all)
        return space, space.features(corpus.mentions(count_all))

    space, features = features_of(task.corpus, task.labels)
    if not features.nnz:
        raise InputError(
            "No concept tells the training documents apart, so the kernel method has nothing to learn from. "
            "Use the graph method, which also reads words, or load a vocabulary that fits the texts."
        )
    cost, held_out, scores = preferred_cost(costs), task.labels.take(np.empty(0, np.intp)), np.empty((0, 0))
    if split := next(task.inner_folds(seed), None):
        train, test = split
        labels, held_out = task.labels.take(train), task.labels.take(test)
        inner_space, inner = features_of(task.corpus.take(train), labels)
        validation = inner_space.features(task.corpus.mentions(count_all)[test])

        def validate(cost: float) -> np.ndarray:
            weights, intercepts = fit_svm(inner, labels, cost, seed)
            return np.asarray(validation @ weights + intercepts)

        cost, scores = best_cost(costs, validate, held_out)
    scorer = KernelScorer(space, *fit_svm(features, task.labels, cost, seed), count_all)
    return scorer, calibrate(scores.reshape(held_out.matrix.shape), held_out, _USUAL_SCALE), {"C": cost}


def preferred_cost(costs: Sequence[float]) -> float:
    return min(costs, key=lambda cost: abs(np.log(cost)))


def best_cost(
    costs: Sequence[float], validate: Callable[[float], np.ndarray], truth: Labels
) -> tuple[float, np.ndarray]:
    """The C whose scores get most held-out labels right; among equals, the one nearest to 1."""

    def right(scores: np.ndarray) -> int:
        if truth.multilabel:
            return int(((scores > 0) == truth.matrix).sum())
        return int(truth.matrix[np.arange(len(truth)), scores.argmax(axis=1)].sum())

    trials = [(cost, validate(cost)) for cost in costs]
    return max(trials, key=lambda trial: (right(trial[1]), -abs(np.log(trial[0]))))


def graph_space(
    corpus: Corpus, labels: Labels, similarity: Similarity, reduction: float, count_all: bool = False
) -> GraphSpace:
    counts = corpus.mentions(count_all)
    concepts = Columns.used_in(counts)
    weights = srw(concepts.compact(counts), labels.matrix)
    if not callable(similarity):
        links = links_among(concepts, corpus.vocabulary.hierarchy)
        return GraphSpace.build(concepts, weights, links, similarity, reduction)
    matrix = sparse.coo_array(similarity(corpus.vocabulary.ids(concepts.keys)))
    if matrix.shape != (len(concepts),) * 2 or (matrix != matrix.T).nnz or (matrix.data < 0).any():
        raise InputError("The similarity function must return a symmetric, non-negative matrix with a row for each id.")
    return GraphSpace.build(concepts, weights, (matrix.row, matrix.col), matrix.data, reduction)
