"""Fitting the shared model. It starts from fixed weights, and moves as far as the documents bear out."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from medgraph.classify.graph.evidence.network import Network

_PAIRS_A_STEP = 1024
_RATE = 0.01
_DIRECT_PRECISION, _HIDDEN_PRECISION = 1.0, 5.0  # of the Gaussian prior on each weight


class Examples(NamedTuple):
    """Documents by the places of their shortlists."""

    signals: np.ndarray  # with one more axis, for the signals
    listed: np.ndarray
    truth: np.ndarray
    weights: np.ndarray  # one for each document


def fit_network(
    examples: Examples, prior: Network, link: str, has_rest: bool, units: int, passes: int, seed: int
) -> Network:
    """By Adam. With `has_rest`, a softmax also has "a class that is not listed", whose score is 0."""
    signals, listed = examples.signals, examples.listed
    if not listed.any():
        return prior
    random, width = np.random.default_rng(seed), signals.shape[2]
    sample = signals[:2000][listed[:2000]]
    centre = sample.mean(axis=0)
    # A signal that training rarely or never saw must not keep a random weight.
    variety = np.minimum(4 * sample.std(axis=0), 1)[:, None]
    start = (random.normal(0, 0.3, (width, units)) * variety, np.zeros(units), random.normal(0, 0.1, units))
    change = Network(*(each.astype(np.float32) for each in (np.zeros(width), np.zeros(1), *start)))
    precisions = np.array([_DIRECT_PRECISION, 0.01, _HIDDEN_PRECISION, 0.1, _HIDDEN_PRECISION]) / len(signals)

    batch = min(len(signals), max(8, _PAIRS_A_STEP // signals.shape[1]))
    steps = int(np.clip(passes * len(signals) / batch, 200, 6000))
    momenta, squares = ([np.zeros_like(each) for each in change] for _ in range(2))
    for step in range(1, steps + 1):
        rows = random.choice(len(signals), batch, replace=False)
        slopes = _slopes(change, prior, centre, Examples(*(each[rows] for each in examples)), link, has_rest)
        rate = 2 * _RATE * (1 - step / steps) * np.sqrt(1 - 0.99**step) / (1 - 0.9**step)
        for weights, slope, precision, momentum, square in zip(
            change, slopes, precisions.tolist(), momenta, squares, strict=True
        ):
            slope = slope / batch + precision * weights
            momentum += 0.1 * (slope - momentum)
            square += 0.01 * (slope**2 - square)
            weights -= np.float32(rate) * momentum / (np.sqrt(square) + 1e-6)
    return change._replace(
        direct=prior.direct + change.direct,
        offset=prior.offset + change.offset - centre @ change.direct,
        thresholds=change.thresholds - centre @ change.hidden,
    )


def _slopes(
    change: Network, prior: Network, centre: np.ndarray, examples: Examples, link: str, has_rest: bool
) -> Network:
    """Of the log loss, for each weight of `change`."""
    plain = examples.signals.reshape(-1, len(centre))
    signals = plain - centre
    units = np.maximum(signals @ change.hidden + change.thresholds, 0)
    scores = (
        units @ change.output + signals @ change.direct + plain @ prior.direct + change.offset + prior.offset
    )
    scores = np.where(examples.listed, scores.reshape(examples.listed.shape), -50)
    if link == "sigmoid":
        chances = expit(scores)
    else:
        rest = np.full((len(scores), 1), 0 if has_rest else -50, np.float32)
        chances = softmax(np.hstack([scores, rest]), axis=1)[:, :-1]
    errors = ((chances - examples.truth) * examples.listed * examples.weights[:, None]).ravel()
    into_units = (units > 0) * errors[:, None] * change.output
    return Network(
        errors @ signals,
        errors.sum(keepdims=True),
        signals.T @ into_units,
        into_units.sum(axis=0),
        errors @ units,
    )
