"""What the report shows of one method beside its tables: where it errs, on which notes, and why."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Any

from medgraph.evaluation.curves import label_curves
from medgraph.evaluation.metrics import wrong_labels
from medgraph.evaluation.mistakes import mistakes_first
from medgraph.evaluation.outcome import Outcome, Tested
from medgraph.graphs.matrices import Matrix

_MISTAKES_EXPLAINED = 12
_CURVES = 8
_LARGEST_MATRIX = 30
_COSTLIEST_SHOWN = 30
# Of each list's notes, so many of the surest are quoted, while the method's quotes stay within the characters.
_QUOTED_IN_A_LIST = 10
_QUOTED_CHARACTERS = 1_500_000

Record = dict[str, Any]


class MethodReport:
    """`figures` are the method's own. A count that leads to its notes is a record with `count` and `list`."""

    def __init__(self, tested: Tested, outcome: Outcome, figures: Record) -> None:
        self._tested, self._outcome, self._figures = tested, outcome, figures
        self._classes, self._truth = tested.labels.classes, tested.labels.membership
        self._order: list[int] = mistakes_first(tested, outcome).tolist()
        self._is_wrong = wrong_labels(outcome.given, self._truth) > 0
        self._lists: list[Record] = []
        self._characters_left = _QUOTED_CHARACTERS

    def content(self) -> Record:
        labels = self._figures["classes"]
        few = len(labels) <= _LARGEST_MATRIX
        pairs, missed, wrongly_given = self._rows_by_mistake()
        as_matrix = few and not self._tested.labels.multilabel
        return {
            "matrix": self._matrix(pairs) if as_matrix else None,
            "confusions": [] if as_matrix else self._confusions(pairs),
            "costliest": [] if as_matrix else self._costliest(missed, wrongly_given),
            "lists": self._lists,
            "all_labels": [] if few else sorted(labels, key=lambda row: -row["support"]),
            "curves": self._curves(),
            "calibration": self._figures.get("calibration"),
            "mistakes": [
                self._explained(row) for row in self._order[:_MISTAKES_EXPLAINED] if self._is_wrong[row]
            ],
        }

    def _labels_of(self, matrix: Matrix, row: int) -> list[Any]:
        return [
            self._classes[column] for column in matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
        ]

    def _rows_by_mistake(self) -> tuple[dict[Any, list[int]], ...]:
        """By label and what it was taken for, by missed label, and by wrongly given label. The surest come first."""
        pairs: dict[Any, list[int]] = defaultdict(list)
        missed: dict[Any, list[int]] = defaultdict(list)
        wrongly_given: dict[Any, list[int]] = defaultdict(list)
        for row in self._order:
            true, given = (set(self._labels_of(each, row)) for each in (self._truth, self._outcome.chosen))
            for label in true - given:
                missed[label].append(row)
            for label in given - true:
                wrongly_given[label].append(row)
            if self._tested.labels.multilabel:
                met = product(true - given, given - true)
            else:
                met = product(true, given or [None])
            for pair in met:
                pairs[pair].append(row)
        return pairs, missed, wrongly_given

    def _matrix(self, pairs: dict[Any, list[int]]) -> Record:
        labels = [row["label"] for row in self._figures["classes"]]
        answers = [*labels, None] if any(given is None for _, given in pairs) else labels
        rows = [
            {"label": label, "cells": [self._pair(pairs, label, each) for each in answers]}
            for label in labels
        ]
        return {"answers": answers, "rows": rows}

    def _confusions(self, pairs: dict[Any, list[int]]) -> list[Record]:
        return [
            each | {"cell": self._pair(pairs, each["label"], each["taken_for"])}
            for each in self._figures["confusions"][:_COSTLIEST_SHOWN]
        ]

    def _costliest(self, missed: dict[Any, list[int]], wrongly_given: dict[Any, list[int]]) -> list[Record]:
        def cost(row: Record) -> int:
            return len(missed[row["label"]]) + len(wrongly_given[row["label"]])

        costliest = sorted(filter(cost, self._figures["classes"]), key=cost, reverse=True)[:_COSTLIEST_SHOWN]
        return [
            row
            | {
                "missed": self._listed(f"{row['label']} was missed", missed[row["label"]]),
                "wrongly_given": self._listed(
                    f"{row['label']} was wrongly given", wrongly_given[row["label"]]
                ),
            }
            for row in costliest
        ]

    def _pair(self, pairs: dict[Any, list[int]], label: Any, given: Any) -> Record:
        title = f"Labelled {label}, and {'given no label' if given is None else f'taken for {given}'}"
        return self._listed(f"Labelled {label}, and right" if label == given else title, pairs[label, given])

    def _listed(self, title: str, rows: Sequence[int]) -> Record:
        if not rows:
            return {"count": 0, "list": None}
        quoted = []
        for row in rows[:_QUOTED_IN_A_LIST]:
            text = self._tested.corpus.texts[row]
            if not self._is_wrong[row] or len(text) > self._characters_left:
                break
            self._characters_left -= len(text)
            quoted.append({"id": self._tested.ids[row], "text": text})
        others = [self._tested.ids[row] for row in rows[len(quoted) :]]
        self._lists.append({"title": title, "quoted": quoted, "others": others})
        return {"count": len(rows), "list": len(self._lists) - 1}

    def _curves(self) -> list[Record]:
        """Those of the positive label, or else of the commonest ones."""
        positive = self._figures.get("positive")
        rows = [positive] if positive else sorted(self._figures["classes"], key=lambda row: -row["support"])
        curves = []
        for row in rows[:_CURVES]:
            if own := label_curves(self._outcome, self._truth, self._classes.index(row["label"])):
                curves.append(row | own)
        return curves

    def _explained(self, row: int) -> Record:
        """By the model that made the mistake. A baseline has none, so its note shows only the mentions."""
        text, models = self._tested.corpus.texts[row], self._outcome.models
        why = None if models is None else models[row].explain([text])[0]
        return {
            "id": self._tested.ids[row],
            "labels": self._labels_of(self._truth, row),
            "predicted": self._labels_of(self._outcome.chosen, row),
            "why": why,
            "text": text,
            "mentions": None if why else self._tested.extractor.read([text]).records()[0],
        }
