"""What a curator should look at next."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from medgraph.classify.core.decision import likeliest_first
from medgraph.classify.core.labelled_corpus import LabelledCorpus, training_set_of
from medgraph.classify.core.labels import Labels
from medgraph.classify.registry import DEFAULT_METHOD, method_named
from medgraph.curation.unmatched import unmatched_phrases
from medgraph.errors import InputError
from medgraph.evaluation.run import out_of_fold
from medgraph.graphs.srw import with_class_of_none

KINDS = ("phrases", "labels", "unlabelled")
_FEW_CLASSES = 50
_COST_OF_REPEATING = 0.05


def suggest(export: LabelledCorpus, limit: int, kinds: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise InputError(f"{unknown[0]!r} is no kind of suggestion. Choose from: {', '.join(KINDS)}.")
    labels = Labels.of(document.labels if document.labelled else None for document in export.documents)
    learnable = len(labels.classes) + labels.has_none > 1
    found: dict[str, list[dict[str, Any]]] = {kind: [] for kind in kinds or KINDS}
    if "phrases" in found:
        commonest = labels.of_classes(np.argsort(-labels.sizes, kind="stable")[:_FEW_CLASSES])
        membership = with_class_of_none(commonest.matrix) if labels.has_none else commonest.matrix
        found["phrases"] = unmatched_phrases(export.extractor, list(export.corpus.texts), membership, limit)
    if learnable and "labels" in found:
        found["labels"] = _doubtful_labels(export, limit)
    if learnable and "unlabelled" in found and len(labels.labelled) < len(labels):
        found["unlabelled"] = _worth_labelling(export, limit)
    return found


def _doubtful_labels(export: LabelledCorpus, limit: int) -> list[dict[str, Any]]:
    """Where a model that never saw the document is surest of another answer. None stands for no label."""
    task, documents = training_set_of(export)
    outcome, classes = out_of_fold(task, DEFAULT_METHOD)
    truth, sizes = task.labels.membership, task.labels.sizes
    # Among few classes, a label that only one document has is likely a slip. Among many it is usual.
    can_doubt = (sizes > 1) | (len(sizes) <= _FEW_CLASSES)
    doubts = []
    for row, ranked in enumerate(likeliest_first(outcome.ranked)):
        probabilities = dict(zip(*ranked, strict=True))
        own = truth.indices[truth.indptr[row] : truth.indptr[row + 1]].tolist()
        others = {classes[column]: chance for column, chance in probabilities.items() if column not in own}
        held = {classes[column]: probabilities.get(column, 0.0) for column in own if can_doubt[column]}
        if not own:
            held = {None: 1 - max(others.values(), default=0.0)}
        elif task.may_answer_none and held:
            others[None] = 1 - max(probabilities.values(), default=0.0)
        if held and others:
            label, suggested = min(held, key=held.__getitem__), max(others, key=others.__getitem__)
            doubts.append(
                {
                    "id": documents[row].id,
                    "label": label,
                    "probability": round(held[label], 4),
                    "suggested": suggested,
                    "suggested_probability": round(others[suggested], 4),
                }
            )
    doubts = [each for each in doubts if each["suggested_probability"] > each["probability"]]
    return sorted(doubts, key=lambda each: each["probability"] - each["suggested_probability"])[:limit]


def _worth_labelling(export: LabelledCorpus, limit: int) -> list[dict[str, Any]]:
    """The closest calls, taking each pair of rival answers in turn so that the list is varied."""
    model = method_named(DEFAULT_METHOD).estimator_class()().train(training_set_of(export)[0])
    rows = np.flatnonzero([not document.labelled for document in export.documents])
    answers = model.answers(export.corpus.take(rows))
    calls: list[dict[str, Any]] = []
    for row, known, (columns, chances) in zip(
        rows, answers.known, likeliest_first(answers.probabilities), strict=True
    ):
        if known and columns:
            labels = [model.classes[column] for column in columns]
            rivals, margin = _closest_call(labels, chances, model.multilabel)
            calls.append({"id": export.documents[row].id, "between": rivals, "margin": round(margin, 4)})
    turns = Counter[frozenset[Any]]()

    def in_turn(call: dict[str, Any]) -> float:
        rivals = frozenset(call["between"])
        turns[rivals] += 1
        return float(call["margin"] + _COST_OF_REPEATING * turns[rivals])

    return sorted(sorted(calls, key=lambda call: call["margin"]), key=in_turn)[:limit]


def _closest_call(labels: list[Any], chances: list[float], multilabel: bool) -> tuple[list[Any], float]:
    """From the likeliest labels first. Where a document may have several, each one's rival is its absence."""
    if not multilabel and len(labels) > 1:
        return labels[:2], chances[0] - chances[1]
    margins = np.abs(2 * np.array(chances) - 1)
    return [labels[margins.argmin()], None], float(margins.min())
