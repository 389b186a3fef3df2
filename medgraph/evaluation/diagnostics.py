"""Each label as a diagnostic test: sensitivity, specificity, predictive values and areas, with 95 % intervals.

The intervals are score intervals, which keep a width where a rare label is always found. Documents of one
group, such as a patient's notes, say less than as many strangers' do, so they count for less.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.stats import norm

from medgraph.evaluation.metrics import by_group, precision_recall_f1, ratio
from medgraph.evaluation.outcome import Outcome, is_true
from medgraph.graphs.matrices import Matrix, with_values

_Z = norm.ppf(0.975)
_BISECTIONS = 30


class Estimate(NamedTuple):
    """For each class. The value is NaN where the documents cannot tell."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


class _Documents(NamedTuple):
    """For each class, how many documents of each group are meant: `shared + own`.

    "All but those with the label" is then each group's size plus a sparse matrix, and no dense table.
    """

    shared: np.ndarray  # by group
    own: Matrix  # groups by classes

    def total(self) -> np.ndarray:
        return np.asarray(self.shared.sum() + self.own.sum(axis=0))

    def products(self, other: "_Documents") -> np.ndarray:
        """The sum, over groups, of the two counts' product."""
        mixed = self.shared @ other.own + other.shared @ self.own
        return np.asarray(self.shared @ other.shared + mixed + (self.own * other.own).sum(axis=0))

    def as_strangers(self) -> np.ndarray:
        """What they are worth if each group's documents always fare alike (Kish's effective size)."""
        return ratio(self.total() ** 2, self.products(self))


def label_figures(
    outcome: Outcome, truth: Matrix, split_groups: np.ndarray, classes: list[Any], columns: np.ndarray
) -> list[dict[str, Any]]:
    """A record for each of the `columns`."""
    groups, truth, given = by_group(split_groups), truth[:, columns], outcome.given[:, columns]
    sizes = groups.sum(axis=1)

    def those(matrix: Matrix) -> _Documents:
        return _Documents(np.zeros(len(sizes)), groups @ matrix)

    def all_but(matrix: Matrix) -> _Documents:
        return _Documents(sizes, -(groups @ matrix))

    hits = given * truth
    true_positives, true_negatives = those(hits), all_but(given + truth - hits)
    positives, negatives = those(truth), all_but(truth)
    auroc, auprc = _areas(outcome.ranked[:, columns], truth)
    estimates = {
        "sensitivity": _proportion(true_positives, positives),
        "specificity": _proportion(true_negatives, negatives),
        "ppv": _proportion(true_positives, those(given)),
        "npv": _proportion(true_negatives, all_but(given)),
        "auroc": _auroc_interval(auroc, positives.as_strangers(), negatives.as_strangers()),
        "auprc": _wilson(auprc, positives.as_strangers()),
    }
    support = truth.sum(axis=0)
    plain = precision_recall_f1(hits.sum(axis=0), given.sum(axis=0), support)
    records = []
    for at, column in enumerate(columns):
        record = {"label": classes[column], **{name: float(values[at]) for name, values in plain.items()}}
        record["support"] = int(support[at])
        intervals = {}
        for name, (value, low, high) in estimates.items():
            defined = not np.isnan(value[at])
            record[name] = float(value[at]) if defined else None
            intervals[name] = [float(low[at]), float(high[at])] if defined else None
        records.append(record | {"intervals": intervals})
    return records


def _proportion(part: _Documents, whole: _Documents) -> Estimate:
    """Wilson's interval, on as many independent documents as would vary as much as these groups do."""
    count = whole.total()
    share = ratio(part.total(), count)
    scatter = part.products(part) - 2 * share * part.products(whole) + share**2 * whole.products(whole)
    design_effect = ratio(scatter, count * share * (1 - share))
    varies = (share > 0) & (share < 1)
    worth = np.where(varies, count / np.maximum(design_effect, 1), whole.as_strangers())
    return _wilson(np.where(count > 0, share, np.nan), worth)


def _wilson(share: np.ndarray, count: np.ndarray) -> Estimate:
    centre = (count * share + _Z**2 / 2) / (count + _Z**2)
    reach = _Z * np.sqrt(count * share * (1 - share) + _Z**2 / 4) / (count + _Z**2)
    return Estimate(share, np.clip(centre - reach, 0, share), np.clip(centre + reach, share, 1))


def _auroc_interval(area: np.ndarray, positives: np.ndarray, negatives: np.ndarray) -> Estimate:
    """The true areas that lie within Z standard errors of this one, by Hanley and McNeil's variance."""

    def plausible(true: np.ndarray) -> np.ndarray:
        shared = ((positives + negatives) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        variance = ratio(true * (1 - true) * (1 + shared), positives * negatives)
        return np.asarray((area - true) ** 2 <= _Z**2 * variance)

    def bound(end: float) -> np.ndarray:
        inside, outside = area, np.full(len(area), end)
        for _ in range(_BISECTIONS):
            middle = (inside + outside) / 2
            fits = plausible(middle)
            inside, outside = np.where(fits, middle, inside), np.where(fits, outside, middle)
        return inside

    return Estimate(area, bound(0.0), bound(1.0))


def _areas(ranked: Matrix, truth: Matrix) -> np.ndarray:
    """Each class's AUROC, and its AUPRC as average precision. The documents that do not rank it tie last."""
    scores = ranked.tocsc()
    right = with_values(ranked, is_true(ranked, truth)).tocsc().data
    documents, support = truth.shape[0], truth.sum(axis=0)
    areas = np.full((2, truth.shape[1]), np.nan)
    for column in np.flatnonzero((support > 0) & (support < documents)):
        own = slice(*scores.indptr[column : column + 2])
        _, level = np.unique(-scores.data[own], return_inverse=True)
        at_level, positives = np.bincount(level), np.bincount(level, right[own])
        at_level = np.append(at_level, documents - at_level.sum())
        positives = np.append(positives, support[column] - positives.sum())
        negatives, found = at_level - positives, positives.cumsum()
        pairs_in_order = negatives @ (found - positives / 2)
        areas[0, column] = pairs_in_order / (support[column] * negatives.sum())
        areas[1, column] = positives @ ratio(found, at_level.cumsum()) / support[column]
    return areas.clip(0, 1)
