"""Figures from what was chosen and what is true, both as documents-by-classes booleans."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import binomtest

_RESAMPLES = 1000
_CALIBRATION_BINS = 10


def _ratio(top: Any, bottom: Any) -> np.ndarray:
    return np.asarray(top / np.where(bottom > 0, bottom, 1))


def _by_class(hits: np.ndarray, picked: np.ndarray, support: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "precision": _ratio(hits, picked),
        "recall": _ratio(hits, support),
        "f1": _ratio(2 * hits, picked + support),
    }


def _averages(hits: np.ndarray, picked: np.ndarray, support: np.ndarray) -> dict[str, dict[str, np.ndarray]]:
    """Classes lie on the last axis. As in scikit-learn, `macro` leaves out a class that is neither true nor chosen."""
    by_class, present = _by_class(hits, picked, support), (picked + support > 0).sum(axis=-1)
    return {
        "weighted": {
            name: _ratio((values * support).sum(axis=-1), support.sum(axis=-1))
            for name, values in by_class.items()
        },
        "micro": _by_class(hits.sum(axis=-1), picked.sum(axis=-1), support.sum(axis=-1)),
        "macro": {name: _ratio(values.sum(axis=-1), present) for name, values in by_class.items()},
    }


def figures(
    chosen: np.ndarray, truth: np.ndarray, classes: list[Any], split_groups: np.ndarray, seed: int
) -> dict[str, Any]:
    """Intervals are 95 %, from resampling whole units: a patient's notes, or copies of a text."""
    right = (chosen == truth).all(axis=1)
    columns = np.column_stack([chosen & truth, chosen, truth, right, np.ones(len(right))])
    counts = np.split(columns[:, :-2].sum(axis=0), 3)
    _, unit = np.unique(split_groups, return_inverse=True)
    by_unit = sparse.csr_array((np.ones(len(unit)), (unit, np.arange(len(unit))))) @ sparse.csr_array(columns)
    random, size = np.random.default_rng(seed), by_unit.shape[0]
    samples = np.array(
        [by_unit.T @ np.bincount(random.integers(size, size=size), minlength=size) for _ in range(_RESAMPLES)]
    )
    resampled = {
        f"{name}_f1": values["f1"]
        for name, values in _averages(*np.split(samples[:, :-2], 3, axis=1)).items()
    }
    resampled["accuracy"] = samples[:, -2] / samples[:, -1]
    by_class = _by_class(*counts)
    return {
        "accuracy": float(right.mean()),
        **{
            name: {key: float(value) for key, value in values.items()}
            for name, values in _averages(*counts).items()
        },
        "intervals": {
            name: np.percentile(values, [2.5, 97.5]).tolist() for name, values in resampled.items()
        },
        "unanswered": int((~chosen.any(axis=1)).sum()),
        "classes": [
            {
                "label": label,
                **{name: float(values[at]) for name, values in by_class.items()},
                "support": int(counts[2][at]),
            }
            for at, label in enumerate(classes)
        ],
        # Rows are true classes, and columns chosen ones.
        # With several labels: how often a missed label meets a wrong one.
        "confusion": (np.diag(counts[0]) + (truth & ~chosen).T.astype(float) @ (chosen & ~truth))
        .astype(int)
        .tolist(),
    }


def paired_test(chosen: np.ndarray, other: np.ndarray, truth: np.ndarray, split_groups: np.ndarray) -> float:
    """The p-value of an exact sign test over units. With one document in each, it is McNemar's test."""
    lead = np.bincount(split_groups, (other != truth).sum(axis=1) - (chosen != truth).sum(axis=1))
    wins, losses = int((lead > 0).sum()), int((lead < 0).sum())
    return float(binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0


def calibration(probabilities: np.ndarray, truth: np.ndarray, multilabel: bool) -> dict[str, Any]:
    """How often the top label, or with several labels each one, is right at each stated probability."""
    if not multilabel:
        top = probabilities.argmax(axis=1)[:, None]
        probabilities, truth = np.take_along_axis(probabilities, top, 1), np.take_along_axis(truth, top, 1)
    bins = np.minimum(probabilities.ravel() * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    counts, stated, observed = (
        np.bincount(bins, weights) for weights in (None, probabilities.ravel(), truth.ravel())
    )
    return {
        "error": float(np.abs(stated - observed).sum() / counts.sum()),
        "bins": [
            {
                "probability": float(stated[at] / counts[at]),
                "right": float(observed[at] / counts[at]),
                "count": int(counts[at]),
            }
            for at in np.flatnonzero(counts)
        ],
    }
