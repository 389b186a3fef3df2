"""A label's ROC and precision-recall curves, as points to draw."""

from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from medgraph.evaluation.outcome import Outcome
from medgraph.graphs.matrices import Matrix

_DECIMALS = 2  # finer steps cannot be seen

Point = tuple[float, float]


def label_curves(outcome: Outcome, truth: Matrix, column: int) -> dict[str, Any] | None:
    """Each curve's `points`, and the point `at` which the method answers. None if all documents agree."""
    has_label = truth[:, [column]].toarray()[:, 0] > 0
    if has_label.all() or not has_label.any():
        return None
    ranked = outcome.ranked[:, [column]].tocoo()
    scores = np.full(len(has_label), ranked.data.min(initial=0) - 1.0)  # the unranked tie last
    scores[ranked.row] = ranked.data
    false_alarms, found, _ = roc_curve(has_label, scores)
    precision, recall, _ = precision_recall_curve(has_label, scores)

    given = outcome.given[:, [column]].toarray()[:, 0] > 0
    sensitivity = float(given[has_label].mean())
    return {
        "roc": {
            "points": _thinned(false_alarms, found),
            "at": (float(given[~has_label].mean()), sensitivity),
        },
        "precision_recall": {
            # Steps, since average precision is the area under them.
            "points": _thinned(np.repeat(recall, 2)[1:-1], np.repeat(precision[:-1], 2)),
            "at": (sensitivity, float(has_label[given].mean())) if given.any() else None,
        },
    }


def _thinned(across: np.ndarray, up: np.ndarray) -> list[Point]:
    points = np.column_stack([across, up]).round(_DECIMALS)
    moved = np.append(True, np.diff(points, axis=0).any(axis=1))
    return [(x, y) for x, y in points[moved].tolist()]
