"""From the methods' answers to all their figures."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from medgraph.errors import InputError
from medgraph.evaluation import metrics
from medgraph.evaluation.diagnostics import label_figures
from medgraph.evaluation.methods import BASELINE
from medgraph.evaluation.outcome import Outcome, Tested, of_width, ones
from medgraph.evaluation.result import Evaluation
from medgraph.evaluation.task_kind import leading_figure
from medgraph.loader.documents import Document
from medgraph.loader.tables import cell_text

_MOST_STRATA = 100


class Run(NamedTuple):
    outcome: Outcome
    seconds: float


def column_values(documents: Sequence[Document], column: str) -> list[str]:
    return [cell_text(document.column(column)).strip() for document in documents]


def strata_of(documents: Sequence[Document], column: str | None) -> list[str] | None:
    if not column:
        return None
    values = column_values(documents, column)
    if len(set(values)) > _MOST_STRATA:
        raise InputError(
            f"The column {column} has {len(set(values)):,} values, and --by takes up to {_MOST_STRATA}. "
            "Use a column such as site or sex, or cut this one into ranges."
        )
    return values


def score(
    protocol: str,
    tested: Tested,
    runs: dict[str, Run],
    classes: list[Any],
    names: list[str | None] | None,
    seed: int,
    positive: int | None,
    strata: list[str] | None = None,
    training: tuple[np.ndarray, np.ndarray] | None = None,
) -> Evaluation:
    """`classes` are the tested labels' and then any others that were ranked, and `names` their codes' names.

    `training` is each document's fold, and each fold's count of training documents for each label.
    """
    labels, groups = tested.labels, tested.split_groups
    outcomes = {name: run.outcome.of_width(len(classes)) for name, run in runs.items()}
    truth = of_width(ones(labels.membership), len(classes))
    # A code that was ranked, but is neither a label nor given, needs no row.
    given = [outcome.chosen.indices for outcome in outcomes.values()]
    listed = np.unique(np.concatenate([np.arange(len(labels.classes)), *given]))
    listed_classes = [classes[column] for column in listed]

    def figures_of(outcome: Outcome) -> dict[str, Any]:
        figures = metrics.overall_figures(outcome, truth, groups, seed, positive)
        figures["classes"] = label_figures(outcome, truth, groups, classes, listed)
        if names:
            for row, column in zip(figures["classes"], listed, strict=True):
                row["name"] = names[column]
        if positive is not None:
            figures["positive"] = figures["classes"][positive]
        figures |= metrics.confusions(outcome.given[:, listed], truth[:, listed], listed_classes)
        if training:
            fold, sizes = training
            sizes = np.pad(sizes, ((0, 0), (0, len(classes) - sizes.shape[1])))
            figures["by_frequency"] = metrics.by_frequency(outcome.given, truth, fold, sizes)
        if strata:
            figures["by"] = [of_stratum(outcome, value) for value in sorted(set(strata))]
        if outcome.calibrated:
            figures["calibration"] = metrics.calibration(outcome.ranked, truth, labels.multilabel)
        return figures

    def of_stratum(outcome: Outcome, value: str) -> dict[str, Any]:
        rows = np.flatnonzero([own == value for own in strata or ()])
        part = outcome.take(rows), truth[rows], groups[rows]
        figures = {"value": value, **metrics.overall_figures(*part, seed, positive)}
        if positive is not None:
            (figures["positive"],) = label_figures(*part, classes, np.array([positive]))
        return figures

    methods = {
        name: figures_of(outcome) | {"seconds": runs[name].seconds} for name, outcome in outcomes.items()
    }
    for name, outcome in outcomes.items():
        if name != BASELINE and BASELINE in outcomes:
            methods[name]["p_value"] = metrics.paired_test(
                outcome.given, outcomes[BASELINE].given, truth, groups
            )
    widened = tested._replace(labels=replace(labels, classes=classes, membership=truth))
    return Evaluation(protocol, methods, leading_figure(labels, positive), widened, outcomes)
