"""Choosing an SVM's cost on held-out training documents."""

from collections.abc import Callable, Sequence

import numpy as np

from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.labels import Labels
from medgraph.classify.core.training_set import TrainingSet

COSTS = (0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)


def choose_cost(
    task: TrainingSet,
    costs: Sequence[float],
    prepare: Callable[[TrainingSet, Corpus], Callable[[float], np.ndarray]],
    seed: int,
) -> tuple[float, np.ndarray, Labels]:
    """The C that gets most labels right on a fifth of the documents, with its scores there and their labels.

    `prepare` takes the other documents and that fifth, and gives a function from C to the fifth's scores.
    Among equals, the C nearest to 1 wins.
    """
    costs = sorted(costs, key=lambda cost: abs(np.log(cost)))
    if (split := next(task.inner_folds(seed), None)) is None:
        return costs[0], np.empty((0, len(task.labels.classes))), task.labels.take(np.empty(0, np.intp))
    score_with, truth = prepare(task.take(split[0]), task.corpus.take(split[1])), task.labels.take(split[1])

    def right(scores: np.ndarray) -> float:
        if truth.multilabel:
            return float(truth.document_weights @ ((scores > 0) == truth.matrix).sum(axis=1))
        return float(truth.document_weights @ truth.matrix[np.arange(len(truth)), scores.argmax(axis=1)])

    return *max(((cost, score_with(cost)) for cost in costs), key=lambda trial: right(trial[1])), truth
