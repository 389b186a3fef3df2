"""What a curator should look at next."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from medgraph.classify.core.labelled_corpus import LabelledCorpus, training_set_of
from medgraph.classify.core.labels import Labels
from medgraph.classify.estimators import GraphClassifier
from medgraph.curation.unmatched import unmatched_phrases
from medgraph.errors import InputError
from medgraph.evaluation.run import cross_validated

KINDS = ("phrases", "labels", "unlabelled")


def suggest(export: LabelledCorpus, limit: int, kinds: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise InputError(f"{unknown[0]!r} is no kind of suggestion. Choose from: {', '.join(KINDS)}.")
    labels = Labels.of(document.labels if document.labelled else None for document in export.documents)
    found: dict[str, list[dict[str, Any]]] = {kind: [] for kind in kinds or KINDS}
    if "phrases" in found:
        found["phrases"] = unmatched_phrases(
            export.extractor, list(export.corpus.texts), labels.matrix, limit
        )
    if len(labels.classes) > 1 and "labels" in found:
        found["labels"] = _doubtful_labels(export, limit)
    if len(labels.classes) > 1 and "unlabelled" in found and len(labels.labelled) < len(labels):
        found["unlabelled"] = _worth_labelling(export, limit)
    return found


def _doubtful_labels(export: LabelledCorpus, limit: int) -> list[dict[str, Any]]:
    """Where a model that never saw the document is surest of another label."""
    task, documents = training_set_of(export)
    chances, truth = cross_validated(task, "graph"), task.labels.matrix
    own, other = np.where(truth, chances, np.inf), np.where(truth, 0, chances)
    doubt = other.max(axis=1) - own.min(axis=1)
    return [
        {
            "id": documents[row].id,
            "label": task.labels.classes[own[row].argmin()],
            "probability": round(float(own[row].min()), 4),
            "suggested": task.labels.classes[other[row].argmax()],
            "suggested_probability": round(float(other[row].max()), 4),
        }
        for row in np.argsort(-doubt, kind="stable")[: min(limit, int((doubt > 0).sum()))]
    ]


def _worth_labelling(export: LabelledCorpus, limit: int) -> list[dict[str, Any]]:
    """The closest calls, taking each pair of rival classes in turn so that the list is varied."""
    model = GraphClassifier().train(training_set_of(export)[0])
    rows = np.flatnonzero([not document.labelled for document in export.documents])
    answers = model.answers(export.corpus.take(rows))
    rows, chances = rows[answers.known], answers.probabilities[answers.known].toarray()
    rivals = np.argsort(-chances, axis=1, kind="stable")[:, :2]
    margins = -np.diff(np.take_along_axis(chances, rivals, 1))[:, 0]
    turns: dict[frozenset[int], int] = {}
    ranked = []
    for at in np.argsort(margins, kind="stable"):
        pair = frozenset(rivals[at].tolist())
        turns[pair] = turns.get(pair, -1) + 1
        ranked.append((margins[at] + 0.05 * turns[pair], at))
    return [
        {
            "id": export.documents[rows[at]].id,
            "between": [model.classes[column] for column in rivals[at]],
            "margin": round(float(margins[at]), 4),
        }
        for _, at in sorted(ranked)[:limit]
    ]
