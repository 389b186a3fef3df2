"""From a model's scores to its probabilities and labels."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NotRequired, TypedDict

import numpy as np


class Prediction(TypedDict):
    """`label` and `probability` or, with several labels a document, `labels` and a probability for each."""

    label: NotRequired[Any]
    labels: NotRequired[list[Any]]
    probability: float | list[float] | None
    top: NotRequired[list[dict[str, Any]]]


def as_predictions(
    classes: list[Any], multilabel: bool, chosen: np.ndarray, probabilities: np.ndarray | None
) -> list[Prediction]:
    """From matrices of documents by classes. The likeliest label comes first."""
    rows, columns = np.nonzero(chosen)
    chances: list[Any] = [None] * len(rows)
    if probabilities is not None:
        columns = columns[np.lexsort([-probabilities[rows, columns], rows])]
        chances = probabilities[rows, columns].round(6).tolist()
    labels = [classes[column] for column in columns.tolist()]
    spans = pairwise(np.searchsorted(rows, np.arange(len(chosen) + 1)).tolist())
    if multilabel:
        return [{"labels": labels[low:high], "probability": chances[low:high]} for low, high in spans]
    return [
        {"label": labels[low], "probability": chances[low]}
        if low < high
        else {"label": None, "probability": None}
        for low, high in spans
    ]


@dataclass(frozen=True)
class Decision:
    """From scores to probabilities and labels."""

    link: str  # softmax, sigmoid (several labels), or published (the second paper's equation 4)
    scale: float = 1.0
    offset: float = 0.0
    thresholds: list[float] | None = None

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        logs = self.scale * scores + self.offset
        if self.link != "softmax":
            logs = -np.logaddexp(0, -logs)
        if self.link == "sigmoid":
            return np.asarray(np.exp(logs))
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def chosen(self, scores: np.ndarray) -> np.ndarray:
        """Documents by classes. The best class is always chosen, since every training document had one."""
        best = np.arange(scores.shape[1]) == scores.argmax(axis=1)[:, None]
        return np.asarray(
            best if self.thresholds is None else best | (self.probabilities(scores) >= self.thresholds)
        )
