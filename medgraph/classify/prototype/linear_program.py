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
_TOLERANCE = 1e-6
_ADDED_EACH_ROUND = 2  # constraints for each slack


class Solution(NamedTuple):
    coefficients: np.ndarray  # classes by terms
    start: np.ndarray  # d0
    constraints_held: float  # the share for which the own class is nearer
    slack: float


class _Program(NamedTuple):
    """The unknowns are the shared coefficients, each class's surplus over them, and each class's d0."""

    margins: sparse.csr_array  # from the unknowns to each constraint's margin
    slack_costs: np.ndarray  # each slack serves equally many constraints, which follow one another
    costs: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    def shortfalls(self, unknowns: np.ndarray) -> np.ndarray:
        """Slacks by their constraints: how far each margin stays below 1."""
        return np.asarray(1 - self.margins @ unknowns).reshape(len(self.slack_costs), -1)


def solve(
    terms: np.ndarray, labels: Labels, per_class: bool, penalty: float = 0.0, balanced: bool = False
) -> Solution:
    """`terms` is documents by classes by terms.

    With a `penalty`, each class's coefficients are the shared ones plus a surplus that costs so much a
    unit, which keeps a small class from fitting its few documents. With `balanced` and several labels a
    document, the few that have a label count as much together as all that lack it.
    """
    _, classes, width = terms.shape
    program = _set_up(terms, labels, per_class, penalty, balanced)
    unknowns, slacks = _optimum(program)
    shared, surplus, start = np.split(unknowns, [width, width + classes * width])
    held = program.shortfalls(unknowns) < 1
    return Solution(shared + surplus.reshape(classes, width), start, float(held.mean()), float(slacks.sum()))


def _set_up(terms: np.ndarray, labels: Labels, per_class: bool, penalty: float, balanced: bool) -> _Program:
    _, classes, width = terms.shape
    # A surplus that costs nothing can do all that the shared coefficients do, so they stay at their least.
    most_shared = _LEAST_COEFFICIENT if per_class and not penalty else np.inf
    most_surplus = np.inf if per_class else 0
    sizes = [width, classes * width, classes]
    return _Program(
        margins=_margins(labels) @ _distances(terms),
        slack_costs=_slack_costs(labels, balanced),
        costs=np.repeat([penalty, penalty, 0], sizes),
        lower=np.repeat([_LEAST_COEFFICIENT, 0, -np.inf], sizes),
        upper=np.repeat([most_shared, most_surplus, np.inf], sizes),
    )


def _slack_costs(labels: Labels, balanced: bool) -> np.ndarray:
    worth = labels.document_weights.astype(float)
    if not labels.multilabel:
        return worth
    costs = np.repeat(worth[:, None], len(labels.classes), axis=1)
    if balanced:  # otherwise a rare label that no concept proves is cheapest never to give
        share = (worth @ labels.matrix + 1) / (worth.sum() + 2)
        costs *= np.where(labels.matrix, 1 - share, share) / (2 * np.sqrt(share * (1 - share)))
    return costs.ravel()


def _optimum(program: _Program) -> tuple[np.ndarray, np.ndarray]:
    """The unknowns and the slacks.

    Few constraints bind, and a smooth version of the program shows which. Any others that the exact
    solution breaks are added, so the result is the whole program's optimum.
    """
    active = _nearly_binding(program.shortfalls(_smooth_optimum(program)))
    while True:
        unknowns, slacks = _exact_optimum(program, active)
        shortfalls = program.shortfalls(unknowns)
        broken = shortfalls > slacks[:, None] + _TOLERANCE
        if not (broken & ~active).any():
            return unknowns, slacks
        active |= _worst_left_out(shortfalls, slacks, active)


def _nearly_binding(shortfalls: np.ndarray) -> np.ndarray:
    slacks = np.maximum(shortfalls.max(axis=1, keepdims=True), 0)
    return np.asarray(shortfalls > slacks - _NEAR_BINDING)


def _worst_left_out(shortfalls: np.ndarray, slacks: np.ndarray, active: np.ndarray) -> np.ndarray:
    """Of each slack's inactive constraints, those that fall shortest, if they come near to binding."""
    ranked = np.argsort(np.where(active, np.inf, -shortfalls), axis=1)
    worst = np.zeros_like(active)
    np.put_along_axis(worst, ranked[:, :_ADDED_EACH_ROUND], True, axis=1)
    return np.asarray(worst & (shortfalls > slacks[:, None] - _NEAR_BINDING))


def _exact_optimum(program: _Program, active: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The unknowns and the slacks for which margin + slack >= 1 holds in each active constraint."""
    rows, count = np.flatnonzero(active), len(program.slack_costs)
    own_slack = np.arange(len(rows)), rows // active.shape[1]
    slack_of = sparse.csr_array((np.ones(len(rows)), own_slack), (len(rows), count))
    lower, upper = np.append(program.lower, np.zeros(count)), np.append(program.upper, np.full(count, np.inf))
    result = linprog(
        np.append(program.costs, program.slack_costs),
        A_ub=-sparse.hstack([program.margins[rows], slack_of]),
        b_ub=-np.ones(len(rows)),
        bounds=np.column_stack([lower, upper]),
        method="highs-ipm",
    )
    if result.x is None:
        raise MedgraphError(f"The linear program failed: {result.message} Try another weighting.")
    return result.x[:-count], result.x[-count:]


def _smooth_optimum(program: _Program) -> np.ndarray:
    """The unknowns where each slack is a soft maximum of 0 and its shortfalls, so that a gradient exists."""
    # The solver works on unknowns of like size.
    scale = np.sqrt(program.margins.power(2).sum(axis=0) / program.margins.shape[0]) + 1e-6
    scaled = program._replace(margins=sparse.csr_array(program.margins / scale), costs=program.costs / scale)

    def loss_and_gradient(unknowns: np.ndarray) -> tuple[float, np.ndarray]:
        shortfalls_and_zero = np.pad(scaled.shortfalls(unknowns), ((0, 0), (0, 1)))
        pull = softmax(shortfalls_and_zero / _SMOOTHNESS, axis=1)
        slacks = shortfalls_and_zero.max(axis=1) - _SMOOTHNESS * np.log(pull.max(axis=1))
        loss = (slacks * program.slack_costs).sum() + scaled.costs @ unknowns
        return loss, scaled.costs - (pull[:, :-1] * program.slack_costs[:, None]).ravel() @ scaled.margins

    bounds = np.column_stack([program.lower, program.upper]) * scale[:, None]
    start = np.clip(0, *bounds.T)
    result = minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 300}
    )
    return np.asarray(result.x / scale)


def _distances(terms: np.ndarray) -> sparse.csr_array:
    """From the unknowns to each (document, class) distance: terms times (shared + surplus), plus d0."""
    documents, classes, width = terms.shape
    pair_terms = terms.reshape(-1, width)
    pair_class = np.tile(np.arange(classes), documents)[:, None]
    shared_at = np.broadcast_to(np.arange(width), pair_terms.shape)
    surplus_at = width + pair_class * width + shared_at
    start_at = width + classes * width + pair_class
    values = np.hstack([pair_terms, pair_terms, np.ones((len(pair_terms), 1))])
    columns = np.hstack([shared_at, surplus_at, start_at])
    return sparse.csr_array((values.ravel(), columns.ravel(), np.arange(len(values) + 1) * values.shape[1]))


def _margins(labels: Labels) -> sparse.csr_array:
    """From distances to each constraint's margin, with equally many for each document."""
    truth = labels.matrix
    if labels.multilabel:  # own classes lie below distance 0, and the others above it
        return sparse.diags_array(np.where(truth.ravel(), -1.0, 1.0), format="csr")
    # Another class's distance, minus that of the document's own.
    others = np.flatnonzero(~truth)
    own = np.repeat(np.flatnonzero(truth), truth.shape[1] - 1)
    signs = np.tile([1.0, -1.0], len(own))
    columns = np.column_stack([others, own]).ravel()
    return sparse.csr_array((signs, columns, np.arange(len(own) + 1) * 2), shape=(len(own), truth.size))
