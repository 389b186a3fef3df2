"""A threshold for one label, set on held-out training documents so that it meets a target."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from medgraph._util.progress import track
from medgraph.classify.core.decision import Answers
from medgraph.classify.core.training_set import TrainingSet, code_id
from medgraph.errors import InputError

_TARGET = re.compile(r"\s*(sensitivity|specificity|precision)\s*=\s*(0?\.\d*[1-9]\d*)\s*", re.IGNORECASE)


class Target(NamedTuple):
    figure: str
    value: float

    @classmethod
    def read(cls, text: str) -> Self:
        if not (parts := _TARGET.fullmatch(text)):
            raise InputError(
                f"The target is {text!r}. Give sensitivity, specificity or precision, "
                "with a share between 0 and 1, as in sensitivity=0.95."
            )
        return cls(parts[1].lower(), float(parts[2]))

    def __str__(self) -> str:
        return f"{self.figure}={self.value:g}"


class HeldOut(NamedTuple):
    """For each held-out document, as a model that never saw it answered for the label."""

    probability: np.ndarray  # 0 where the model cannot give the label at any threshold
    usually_given: np.ndarray
    truth: np.ndarray


def positive_column(task: TrainingSet, positive: Any) -> int:
    if positive is not None:
        return task.labels.column_named(positive if task.codes is None else code_id(task.codes, positive))
    if len(task.labels.classes) != 1:
        raise InputError("A target is for one label. Name it with --positive.")
    return 0


def held_out_answers(
    task: TrainingSet, column: int, answer: Callable[[TrainingSet, np.ndarray], Answers], seed: int
) -> HeldOut:
    """`answer` trains on a part of the task, and answers for some rows of the whole."""
    splits = list(task.inner_folds(seed))
    answers = Answers.joined([answer(task.take(train), test) for train, test in track(splits, "Threshold")])
    truth = task.labels.membership[np.concatenate([test for _, test in splits])]
    probability, given, truth = (
        matrix[:, [column]].toarray()[:, 0] for matrix in (answers.probabilities, answers.chosen, truth)
    )
    return HeldOut(probability * answers.known, given > 0, truth > 0)


def check_size(task: TrainingSet, column: int, target: Target) -> None:
    """With fewer documents, even a threshold that makes no mistake on them promises less than the target."""
    needed = max(2, math.ceil(target.value / (1 - target.value) - 1e-9))
    positives = int(task.labels.sizes[column])
    kind, count = (
        ("without", len(task.labels) - positives) if target.figure == "specificity" else ("with", positives)
    )
    if count < needed or len(np.unique(task.split_groups)) < 2:
        raise InputError(
            f"A threshold for {target} needs at least {needed:,} different documents {kind} the label "
            f"{task.labels.classes[column]!r}, and there are {count:,}. Add some, or lower the target."
        )


def threshold_for(target: Target, held_out: HeldOut) -> float:
    """Of the thresholds that meet the target, the one that costs least in the opposite figure.

    Each figure counts one more mistake than was seen, as the next document may be one. So the target holds
    on average for new documents, and not only for these.
    """
    order = np.argsort(-held_out.probability, kind="stable")
    ranked, truth = np.append(held_out.probability[order], 0), held_out.truth[order]
    cuts = np.flatnonzero(ranked[:-1] > ranked[1:])
    right, wrong = truth.cumsum()[cuts], (~truth).cumsum()[cuts]
    reached = {
        "sensitivity": right / (truth.sum() + 1),
        "specificity": ((~truth).sum() - wrong) / ((~truth).sum() + 1),
        "precision": right / (right + wrong + 1),
    }[target.figure]
    if not len(meeting := np.flatnonzero(reached >= target.value - 1e-9)):
        raise InputError(
            f"No threshold reaches {target} on held-out documents: the most is {reached.max(initial=0):.3f}. "
            "Lower the target, add labelled documents, or try another method."
        )
    fewest_wrong, most_right = wrong[meeting], -right[meeting]
    last_key_first = (
        [most_right, fewest_wrong] if target.figure == "sensitivity" else [fewest_wrong, most_right]
    )
    cut = cuts[meeting[np.lexsort(last_key_first)[0]]]
    return float(ranked[cut] + ranked[cut + 1]) / 2


def facts_of(held_out: HeldOut, threshold: float) -> dict[str, Any]:
    """What the threshold gives on the held-out documents, beside what the model gives without it."""
    truth, facts = held_out.truth, {"threshold": threshold}
    choices = {"held_out_{}": held_out.probability >= threshold, "{}_without_target": held_out.usually_given}
    for name, given in choices.items():
        figures = {"sensitivity": given[truth], "specificity": ~given[~truth], "ppv": truth[given]}
        facts |= {
            name.format(figure): round(float(own.mean()), 4) for figure, own in figures.items() if len(own)
        }
    return facts
