"""Methods side by side on the same folds or test documents. Nothing is fitted outside its fold."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from medgraph._util.files import StrPath
from medgraph._util.progress import log, track
from medgraph.classify.core.decision import Prediction, as_predictions
from medgraph.classify.core.splits import folds
from medgraph.classify.core.training_set import TrainingSet
from medgraph.errors import InputError
from medgraph.evaluation import metrics
from medgraph.evaluation.methods import Answers, check_name, run_method
from medgraph.evaluation.mistakes import surest_mistakes, telling_concepts
from medgraph.graphs.matrices import Matrix

BASELINE = "tfidf"

_Splits = list[tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Evaluation:
    protocol: str
    methods: dict[str, dict[str, Any]]  # each one's figures, as shares from 0 to 1
    ids: list[str] = field(repr=False)  # of the documents that were answered
    answered: TrainingSet = field(repr=False)  # those documents
    answers: dict[str, Answers] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {
            "protocol": self.protocol,
            "documents": len(self.ids),
            "labels": self.answered.labels.classes,
            "methods": self.methods,
        }

    def summary(self) -> list[dict[str, Any]]:
        """A row for each method, in per cent."""
        return [
            {
                "method": name,
                "accuracy": round(100 * own["accuracy"], 1),
                "95 % interval": "{:.1%} to {:.1%}".format(*own["intervals"]["accuracy"]).replace("%", ""),
                **{f"{kind} F1": round(100 * own[kind]["f1"], 1) for kind in ("weighted", "micro", "macro")},
                f"p against {BASELINE}": "" if name == BASELINE else f"{own['p_value']:.2g}",
                "seconds": round(own["seconds"], 1),
            }
            for name, own in self.methods.items()
        ]

    def predictions(self, method: str) -> list[Prediction]:
        labels, (chosen, chances) = self.answered.labels, self.answers[method]
        return as_predictions(
            labels.classes,
            labels.multilabel,
            Matrix(chosen * (1 if chances is None else chances)),
            chances is not None,
        )

    def write_report(self, path: StrPath) -> None:
        """One HTML file that works offline. It contains the text of some misclassified documents."""
        from medgraph.report.html import write_page

        method, labels = next(iter(self.methods)), self.answered.labels
        write_page(
            "evaluation",
            path,
            evaluation=self.to_dict(),
            summary=self.summary(),
            method=method,
            classes=labels.classes,
            multilabel=labels.multilabel,
            concepts=telling_concepts(self.answered),
            mistakes=surest_mistakes(self.answered, self.ids, self.answers[method]),
        )

    def _repr_html_(self) -> str:
        from medgraph.report.html import fragment

        return fragment("table", self.summary())


def check_plan(methods: Sequence[str], fold_count: int, has_references: bool) -> list[str]:
    """The methods to run, with the baseline among them."""
    for name in methods:
        check_name(name, has_references)
    if fold_count < 2:
        raise InputError("Cross-validation needs at least 2 folds.")
    return list(dict.fromkeys([*methods, BASELINE]))


def evaluate(
    task: TrainingSet,
    ids: Sequence[str],
    methods: Sequence[str],
    fold_count: int,
    test_size: int = 0,
    seed: int = 0,
) -> Evaluation:
    """With a `test_size`, the task's last documents are the test set."""
    splits = _held_out(task, test_size) if test_size else _folds(task, fold_count, seed)
    rows = np.sort(np.concatenate([test for _, test in splits]))
    answered = task.take(rows)
    truth, answers, results = answered.labels.matrix, {}, {}
    for name in methods:
        log.info("Evaluating %s", name)
        started = time.perf_counter()
        answers[name] = own = _answers(name, task, splits, seed)
        seconds = time.perf_counter() - started
        results[name] = {
            **metrics.figures(own.chosen, truth, task.labels.classes, answered.split_groups, seed),
            "seconds": seconds,
        }
        if own.probabilities is not None:
            results[name]["calibration"] = metrics.calibration(
                own.probabilities, truth, task.labels.multilabel
            )
    for name in set(methods) - {BASELINE} if BASELINE in methods else ():
        results[name]["p_value"] = metrics.paired_test(
            answers[name].chosen, answers[BASELINE].chosen, truth, answered.split_groups
        )
    protocol = (
        f"{len(splits[0][0]):,} training and {test_size:,} test documents"
        if test_size
        else f"{len(splits)}-fold cross-validation"
    )
    return Evaluation(protocol, results, [ids[row] for row in rows], answered, answers)


def cross_validated(task: TrainingSet, method: str) -> np.ndarray:
    """Each document's probabilities from a model that never saw it."""
    return np.asarray(_answers(method, task, _folds(task, 5, 0), 0).probabilities)


def _folds(task: TrainingSet, count: int, seed: int) -> _Splits:
    if not (splits := list(folds(task.labels, task.split_groups, count, seed))):
        raise InputError("All documents share one group or one text, so they cannot be split. Check --group.")
    return splits


def _held_out(task: TrainingSet, test_size: int) -> _Splits:
    train, test = np.split(np.arange(len(task.labels)), [len(task.labels) - test_size])
    clean = train[~np.isin(task.split_groups[train], task.split_groups[test])]
    if len(train) and not len(clean):
        raise InputError(
            "Every training document shares its text or group with a test document. Give another test file."
        )
    if len(clean) < len(train):
        log.warning(
            "%d training documents share a text or group with test documents and are left out.",
            len(train) - len(clean),
        )
    return [(clean, test)]


def _answers(name: str, task: TrainingSet, splits: _Splits, seed: int) -> Answers:
    parts = [
        run_method(name, task.take(train), task.corpus.take(test), seed)
        for train, test in track(splits, name)
    ]
    order = np.argsort(np.concatenate([test for _, test in splits]))
    chances = [part.probabilities for part in parts if part.probabilities is not None]
    return Answers(
        np.concatenate([part.chosen for part in parts])[order],
        np.concatenate(chances)[order] if chances else None,
    )
