"""The baselines of the second paper, on its features, and the kernel method without its edges."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.metrics.pairwise import cosine_similarity, euclidean_distances
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.svm import fit_classifier, linear_scores
from medgraph.classify.core.training_set import TrainingSet
from medgraph.classify.core.tuning import COSTS, choose_cost
from medgraph.classify.kernel.training import graph_space
from medgraph.classify.prototype import linear_program
from medgraph.classify.prototype.scorer import PrototypeSpace
from medgraph.classify.prototype.training import Form, prototype_space, reference_frequencies
from medgraph.errors import InputError
from medgraph.graphs.enrichment import REDUCTION, SIMILARITY
from medgraph.graphs.matrices import Matrix, unit_rows

_LVQ_EPOCHS, _LVQ_RATE = 5, 0.02


def _features(task: TrainingSet, test: Corpus, weighting: str) -> tuple[PrototypeSpace, Matrix, Matrix]:
    form = Form.of(published=True, scheme=weighting)
    frequencies = form.weighting.frequencies(task.corpus)
    space = prototype_space(frequencies, task.labels, reference_frequencies(task, form.weighting), form)
    if not len(space.columns):
        raise InputError(
            "The training documents have no medical concept, or none of the references', "
            "so the second paper's baselines have no features. Load a vocabulary that fits the texts."
        )
    return space, space.vectors(frequencies), space.vectors(form.weighting.frequencies(test))


def standard(name: str, task: TrainingSet, test: Corpus, seed: int, weighting: str = "M0") -> np.ndarray:
    """`knn`, `tree`, `mlp` or `svm-gaussian`."""
    _, train, new = _features(task, test, weighting)
    classifier = {
        "knn": KNeighborsClassifier(min(5, len(task.labels)), metric="cosine"),
        "tree": DecisionTreeClassifier(random_state=seed),
        "mlp": MLPClassifier((300,), max_iter=20, random_state=seed),
        "svm-gaussian": SVC(C=10),
    }[name]
    return fit_classifier(classifier, train.astype(np.float32), task.labels, new.astype(np.float32))


def linear_svm(task: TrainingSet, test: Corpus, seed: int, weighting: str = "M0") -> np.ndarray:
    def prepare(task: TrainingSet, test: Corpus) -> Callable[[float], np.ndarray]:
        return partial(linear_scores, *_features(task, test, weighting)[1:], task.labels, seed)

    return prepare(task, test)(choose_cost(task, COSTS[:4], prepare, seed)[0])


def nearest_reference(
    metric: str, task: TrainingSet, test: Corpus, seed: int, weighting: str = "M0"
) -> np.ndarray:
    space, _, new = _features(task, test, weighting)
    references = space.prototypes["references"].values.T
    return np.asarray(
        cosine_similarity(new, references) - 1
        if metric == "cosine"
        else -euclidean_distances(new, references)
    )


def lvq(task: TrainingSet, test: Corpus, seed: int, weighting: str = "M0") -> np.ndarray:
    """The published linear program, on one LVQ1 prototype for each class in place of the references."""
    space, train, new = _features(task, test, weighting)
    truth = task.labels.matrix
    prototypes = (train.T @ truth.astype(float) / np.maximum(truth.sum(axis=0), 1)).T
    rows = np.random.default_rng(seed).permutation(len(truth))
    for epoch in range(_LVQ_EPOCHS):
        for row in rows:
            vector = train[[row]].toarray()[0]
            winner = (normalize(prototypes) @ vector).argmax()
            step = _LVQ_RATE * (1 - epoch / _LVQ_EPOCHS) * (1 if truth[row, winner] else -1)
            prototypes[winner] = np.maximum(prototypes[winner] + step * (vector - prototypes[winner]), 0)
    learned = replace(next(iter(space.prototypes.values())), values=prototypes.T)
    solution = linear_program.solve(learned.terms(train), task.labels, per_class=True)
    return np.asarray(-(learned.terms(new) * solution.coefficients).sum(axis=2) - solution.start)


def kernel_without_edges(task: TrainingSet, test: Corpus, seed: int) -> np.ndarray:
    def prepare(task: TrainingSet, test: Corpus) -> Callable[[float], np.ndarray]:
        space = graph_space(task.corpus, task.labels, SIMILARITY, REDUCTION)
        nodes = (unit_rows(space.graphs(corpus.mentions())[0]) for corpus in (task.corpus, test))
        return partial(linear_scores, next(nodes), next(nodes), task.labels, seed)

    return prepare(task, test)(choose_cost(task, COSTS, prepare, seed)[0])
