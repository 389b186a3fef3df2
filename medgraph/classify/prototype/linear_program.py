"""The linear program that sets the prototype model's coefficients.

Each document's own class must be nearer than each other class by a margin of 1. These constraints
cannot all hold, so each document has one slack, and the sum of the slacks is minimised.
With several labels a document, each class lies a margin below or above distance 0, with a slack of its own.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linprog, minimize
from scipy.special import softmax

from medgraph.classify.core.labels import Labels
from medgraph.errors import MedgraphError

_LEAST_COEFFICIENT = 1e-6
_NEAR_BINDING = 0.6
_SMOOTHNESS = 0.2


class Solution(NamedTuple):
    coefficients: np.ndarray  # classes by terms
    start: np.ndarray  # d0
    constraints_held: float  # the share for which the own class is nearer
    slack: float


def solve(terms: np.ndarray, labels: Labels, per_class: bool, penalty: float = 0.0) -> Solution:
    """`terms` is documents by classes by terms.

    With a `penalty`, each class's coefficients are the shared ones plus a surplus that costs so much a
    unit, which keeps a small class from fitting its few documents.
    """
    documents, classes, width = terms.shape
    count = documents * classes if labels.multilabel else documents  # of slacks
    # The unknowns: the shared coefficients, each class's surplus, and d0.
    sizes = np.array([width, classes * width, classes])
    lower = np.repeat([_LEAST_COEFFICIENT, 0, -np.inf], sizes)
    upper = np.repeat(
        [_LEAST_COEFFICIENT if per_class and not penalty else np.inf, np.inf if per_class else 0, np.inf],
        sizes,
    )
    costs = np.repeat([penalty, penalty, 0], sizes)
    distances = _distances(terms)
    margins = _margins(labels) @ distances
    every = np.arange(count)[:, None]

    def shortfalls(unknowns: np.ndarray) -> np.ndarray:
        return np.asarray(1 - margins @ unknowns).reshape(count, -1)

    # Few constraints bind. A smooth version of the program shows which; any others that the exact
    # solution breaks are added, so the result is the whole program's optimum.
    short = shortfalls(_smooth_optimum(margins, count, costs, lower, upper))
    active = short > np.maximum(short.max(axis=1, keepdims=True), 0) - _NEAR_BINDING
    while True:
        rows = np.flatnonzero(active)
        slack_of = sparse.csr_array(
            (np.ones(len(rows)), (np.arange(len(rows)), rows // active.shape[1])), (len(rows), count)
        )
        result = linprog(
            np.append(costs, np.ones(count)),
            -sparse.hstack([margins[rows], slack_of]),
            -np.ones(len(rows)),
            bounds=np.column_stack(
                [np.append(lower, np.zeros(count)), np.append(upper, np.full(count, np.inf))]
            ),
            method="highs-ipm",
        )
        if result.x is None:
            raise MedgraphError(f"The linear program failed: {result.message} Try another weighting.")
        unknowns, slacks = np.split(result.x, [len(costs)])
        short = shortfalls(unknowns)
        if not (~active & (short > slacks[:, None] + 1e-6)).any():
            break
        worst = np.argsort(np.where(active, np.inf, -short), axis=1)[:, :2]
        active[every, worst] |= short[every, worst] > slacks[:, None] - _NEAR_BINDING
    shared, surplus, start = np.split(unknowns, sizes.cumsum()[:2])
    return Solution(
        shared + surplus.reshape(classes, width), start, float((short < 1).mean()), float(slacks.sum())
    )


def _distances(terms: np.ndarray) -> sparse.csr_array:
    """From the unknowns to each (document, class) distance."""
    count, classes, width = terms.shape
    flat, column = terms.reshape(-1, width), np.tile(np.arange(classes), count)[:, None]
    steps = np.broadcast_to(np.arange(width), flat.shape)
    values = np.hstack([flat, flat, np.ones((len(flat), 1))])
    places = np.hstack([steps, (column + 1) * width + steps, (classes + 1) * width + column])
    return sparse.csr_array((values.ravel(), places.ravel(), np.arange(len(flat) + 1) * values.shape[1]))


def _margins(labels: Labels) -> sparse.csr_array:
    """From distances to each constraint's margin, with equally many for each document."""
    truth = labels.matrix
    if labels.multilabel:  # own classes lie below distance 0, and the others above it
        return sparse.diags_array(np.where(truth.ravel(), -1.0, 1.0), format="csr")
    others = np.flatnonzero(~truth)
    own = np.repeat(np.flatnonzero(truth), truth.shape[1] - 1)
    signs = np.tile([1.0, -1.0], len(own))
    places = np.column_stack([others, own]).ravel()
    return sparse.csr_array((signs, places, np.arange(len(own) + 1) * 2), shape=(len(own), truth.size))


def _smooth_optimum(
    margins: sparse.csr_array, count: int, costs: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> np.ndarray:
    spread = np.sqrt(margins.power(2).sum(axis=0) / margins.shape[0]) + 1e-6
    scaled = sparse.csr_array(margins / spread)

    def loss(unknowns: np.ndarray) -> tuple[float, np.ndarray]:
        short = np.pad((1 - scaled @ unknowns).reshape(count, -1), ((0, 0), (0, 1)))
        pull = softmax(short / _SMOOTHNESS, axis=1)
        slacks = short.max(axis=1) - _SMOOTHNESS * np.log(pull.max(axis=1))
        return slacks.sum() + costs / spread @ unknowns, costs / spread - pull[:, :-1].ravel() @ scaled

    bounds = np.column_stack([lower, upper]) * spread[:, None]
    start = np.clip(0, *bounds.T)
    return np.asarray(
        minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 300}).x / spread
    )
