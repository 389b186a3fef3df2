"""One small logistic regression, shared by all classes, over scores that were made out of fold."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from medgraph.classify.core.decision import Decision
from medgraph.classify.core.labels import Labels

_OWN_OFFSET_FROM = 10  # documents of a class; fewer say too little about it
_OFFSET_PENALTY = 4.0
_OWN_THRESHOLD_FROM = 50
_THRESHOLDS = np.linspace(0.1, 0.7, 25)


def fit_stack(
    scores: np.ndarray,
    labels: Labels,
    expected: np.ndarray,
    offsets: bool = True,
    prior_precision: float | np.ndarray = 1.0,
) -> tuple[np.ndarray, np.ndarray]:
    """Weights for `scores` (documents by classes by views), and an offset for each class.

    The weights are drawn towards `expected`, so few documents or none still give a sound model. None
    is negative, so that a feature that speaks for a class in its view does so in the explanation too.
    """
    truth = labels.matrix
    views, classes = len(expected), truth.shape[1]
    if not len(truth):
        return expected, np.zeros(classes)
    free = (truth.sum(axis=0) >= _OWN_OFFSET_FROM) & offsets
    worth = labels.document_weights[:, None]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, own, shared = np.split(parameters, [views, views + classes])
        logits = scores @ weights + own * free + shared
        if labels.multilabel:
            value = ((np.logaddexp(0, logits) - logits * truth) * worth).sum()
            errors = (expit(logits) - truth) * worth
        else:
            logs = log_softmax(logits, axis=1)
            value, errors = -(logs * worth)[truth].sum(), (np.exp(logs) - truth) * worth
        drift = prior_precision * (weights - expected)
        value += (drift @ (weights - expected) + _OFFSET_PENALTY * own @ own + shared @ shared / 100) / 2
        slopes = np.tensordot(errors, scores, 2) + drift, errors.sum(axis=0) * free + _OFFSET_PENALTY * own
        return value, np.concatenate([*slopes, errors.sum() + shared / 100])

    start = np.concatenate([expected, np.zeros(classes + 1)])
    bounds = [(1e-3, None)] * views + [(None, None)] * (classes + 1)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return best[:views], best[views:-1] * free + best[-1]


def calibrate(scores: np.ndarray, labels: Labels, expected: float) -> Decision:
    """Probabilities for one method's held-out scores, which leave the order of the classes as it is."""
    scale, offset = fit_stack(
        scores[:, :, None], labels, np.array([expected]), offsets=False, prior_precision=4 / expected**2
    )
    return decide(scores, labels, float(scale[0]), float(offset[0]))


def decide(scores: np.ndarray, labels: Labels, scale: float = 1.0, offset: float = 0.0) -> Decision:
    if not labels.multilabel:
        return Decision("softmax", scale)
    thresholds = best_thresholds(expit(scale * scores + offset), labels.matrix, labels, by_class=True)
    return Decision("sigmoid", scale, offset, thresholds)


def best_thresholds(
    probabilities: np.ndarray, truth: np.ndarray, labels: Labels, by_class: bool
) -> list[float]:
    """The threshold with the best micro F1. With `by_class`, a frequent class's lies halfway to its own best.

    Otherwise the columns are the places of shortlists, and the labels that they missed count too.
    """
    chosen = [probabilities >= threshold for threshold in _THRESHOLDS]
    worth = labels.document_weights.astype(float)
    hits = np.array([worth @ (picked & truth) for picked in chosen])
    given = np.array([worth @ picked for picked in chosen])
    towards_half = -1e-9 * np.abs(_THRESHOLDS - 0.5)
    micro = hits.sum(axis=1) / (given.sum(axis=1) + worth @ np.diff(labels.membership.indptr) + 1e-9)
    overall = float(_THRESHOLDS[(micro + towards_half).argmax()])
    if not by_class:
        return [overall]
    sizes = truth.sum(axis=0)
    own = _THRESHOLDS[(hits / (given + worth @ truth + 1e-9) + towards_half[:, None]).argmax(axis=0)]
    return list(np.where(sizes >= _OWN_THRESHOLD_FROM, (own + overall) / 2, overall).tolist())
