"""Every method, ablation and baseline that `evaluate` knows, by name."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.training_set import TrainingSet
from medgraph.classify.estimators import (
    ConceptClassifier,
    GraphClassifier,
    KernelClassifier,
    PrototypeClassifier,
)
from medgraph.classify.prototype.scorer import WEIGHTINGS
from medgraph.errors import InputError
from medgraph.evaluation.baselines import concepts, words

_ESTIMATORS: dict[str, Callable[..., ConceptClassifier]] = {
    "graph": GraphClassifier,
    "kernel": KernelClassifier,
    "prototype": PrototypeClassifier,
    "prototype-published": partial(PrototypeClassifier, form="published"),
    "prototype-published-shared": partial(PrototypeClassifier, form="published", per_class=False),
    "graph-no-hierarchy": partial(GraphClassifier, decay=0),
    "kernel-no-enrichment": partial(KernelClassifier, similarity=0),
}
_SECOND_PAPER: dict[str, Callable[..., np.ndarray]] = {
    **{name: partial(concepts.standard, name) for name in ("knn", "tree", "mlp", "svm-gaussian")},
    "svm-linear": concepts.linear_svm,
    **{
        f"reference-{metric}": partial(concepts.nearest_reference, metric)
        for metric in ("cosine", "euclidean")
    },
    "lvq": concepts.lvq,
}
_BASELINES: dict[str, Callable[..., np.ndarray]] = {
    "kernel-no-edges": concepts.kernel_without_edges,
    "tfidf": words.tfidf,
    **{
        name: partial(words.word_kernel, name)
        for name in ("linear", "cosine", "rbf", "sorensen", "tanimoto", "spgk")
    },
    "cmk": partial(words.semantic_kernel, words.class_meaning, True),
    "cmk-all-terms": partial(words.semantic_kernel, words.class_meaning, False),
    "cwk": partial(words.semantic_kernel, words.class_weighting, True),
    "cwk-all-terms": partial(words.semantic_kernel, words.class_weighting, False),
    "majority": words.majority,
    "name-count": words.name_count,
    **_SECOND_PAPER,
}
NAMES = (*_ESTIMATORS, *_BASELINES)


class Answers(NamedTuple):
    chosen: np.ndarray  # documents by classes
    probabilities: np.ndarray | None  # baselines have none


def check_name(name: str, has_references: bool) -> None:
    """A method of the second paper may have a weighting after a colon, as in `knn:M3`."""
    base, _, weighting = name.partition(":")
    if base not in NAMES:
        raise InputError(f"There is no method {base!r}. Choose from: {', '.join(NAMES)}.")
    if weighting and not (
        weighting in WEIGHTINGS and (base in _SECOND_PAPER or base.startswith("prototype"))
    ):
        raise InputError(
            f"{name!r}: only the second paper's methods take a weighting, one of {', '.join(WEIGHTINGS)}."
        )
    if base.startswith("reference-") and not has_references:
        raise InputError(f"{base} needs --references.")


def run_method(name: str, task: TrainingSet, test: Corpus, seed: int) -> Answers:
    """Learn from the task alone, and answer for the test documents."""
    base, _, weighting = name.partition(":")
    options: dict[str, Any] = {"weighting": weighting} if weighting else {}
    if base in _BASELINES:
        scores = _BASELINES[base](task, test, seed, **options)
        best = np.arange(scores.shape[1]) == scores.argmax(axis=1)[:, None]
        if task.labels.multilabel:  # where all classes tie, none is the best
            best &= np.ptp(scores, axis=1, keepdims=True) > 0
        return Answers((best | (scores > 0) & task.labels.multilabel) & ~np.isnan(scores), None)
    estimator = _ESTIMATORS[base](random_state=seed, **options)
    if not hasattr(estimator, "references"):
        task = replace(
            task, references=task.references.take(np.empty(0, np.intp)), anchors=np.empty(0, np.intp)
        )
    model = estimator.train(task)
    answers = model.answers(test)
    # As in `predict`, a document without features gets no label, and that counts as an error.
    return Answers(answers.chosen.toarray() > 0, answers.probabilities.toarray())
