"""Training the `prototype` method, in its published and its improved form."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from medgraph.classify.core.decision import Decision
from medgraph.classify.core.labels import Labels
from medgraph.classify.core.stacking import calibrate
from medgraph.classify.core.training_set import TrainingSet
from medgraph.classify.prototype import linear_program
from medgraph.classify.prototype.scorer import Prototypes, PrototypeScorer, PrototypeSpace, VectorWeighting
from medgraph.errors import InputError
from medgraph.graphs.matrices import WIDTH, Columns, Matrix, tally, unit_rows, with_ancestors
from medgraph.graphs.srw import class_frequencies

BETA = 0.01
_PENALTY = 0.2
_REFERENCE_WORTH = 3.0  # documents
_SMOOTHING = 0.05
_FLATTENING = 0.5  # a root, so that a class's rare concepts count beside its frequent ones
# In the improved form's program, which has few unknowns and a constraint for each document and class.
_MOST_DOCUMENTS, _MOST_CONSTRAINTS = 5000, 120_000
_FEWEST_PER_CLASS = 5  # documents for the improved form to solve a program at all
_EVEN_BELIEF_AT = 15  # documents a class
_UNTRAINED = (0.0, 0.0, 1.0, 3.0)
_UNTRAINED_SCALE = 10.0


@dataclass(frozen=True)
class Form:
    weighting: VectorWeighting
    published: bool
    per_class: bool
    class_frequency: bool


def train_prototype(
    task: TrainingSet, form: Form, seed: int
) -> tuple[PrototypeScorer, Decision, dict[str, Any]]:
    labels, frequencies = task.labels, form.weighting.frequencies(task.corpus)
    references = reference_frequencies(task, form.weighting)
    space = prototype_space(frequencies, labels, references, form)
    if not len(space.columns):
        raise InputError(
            "The references and the documents share no medical concept, so the prototype method has no "
            "features. Use the graph method, or load a vocabulary that fits the texts."
        )
    classes = len(labels.classes)
    if form.published and len(labels):
        terms, truth = space.terms(space.vectors(frequencies)), labels
    elif len(labels) >= _FEWEST_PER_CLASS * classes or labels.multilabel:  # thresholds need some, however few
        terms, truth = _held_out_terms(task, frequencies, references, form, seed)
    else:
        terms, truth = np.empty((0, classes, 0)), labels.take(np.empty(0, np.intp))
    untrained = np.tile(_UNTRAINED, (classes, len(space.prototypes)))
    if len(truth) < (1 if form.published else _FEWEST_PER_CLASS * classes):
        scores = -(terms * untrained).sum(axis=2) if len(truth) else np.empty((0, classes))
        decision = calibrate(scores, truth, _UNTRAINED_SCALE)
        return PrototypeScorer(space, untrained, np.zeros(classes)), decision, {}

    solution = linear_program.solve(terms, truth, form.per_class, 0 if form.published else _PENALTY)
    coefficients, start = solution[:2] if form.published else _tempered(solution, untrained, terms, truth)
    scores = -(terms * coefficients).sum(axis=2) - start
    as_published = form.published and not labels.multilabel
    decision = Decision("published", BETA) if as_published else calibrate(scores, truth, 2.0)
    facts = {"constraints_held": round(solution.constraints_held, 4)}
    return PrototypeScorer(space, coefficients, start), decision, facts


def _tempered(
    solution: linear_program.Solution, untrained: np.ndarray, terms: np.ndarray, truth: Labels
) -> tuple[np.ndarray, np.ndarray]:
    """The program's coefficients and d0, drawn towards the untrained ones the fewer documents it saw."""
    seen = truth.matrix.any(axis=0)
    start = np.where(seen, solution.start, np.median(solution.start[seen]))  # else pushed away for ever

    def spread(coefficients: np.ndarray, start: np.ndarray | float) -> float:
        return float(np.sqrt(((terms * coefficients).sum(axis=2) + start).var(axis=1).mean())) + 1e-9

    belief = len(truth) / (len(truth) + _EVEN_BELIEF_AT * len(truth.classes))
    scale = spread(solution.coefficients, start) / spread(untrained, 0)
    return belief * solution.coefficients + (1 - belief) * scale * untrained, belief * start


def _held_out_terms(
    task: TrainingSet, frequencies: Matrix, references: Matrix, form: Form, seed: int
) -> tuple[np.ndarray, Labels]:
    """Each document's terms against prototypes made without it, as a new document would meet them."""
    rows, terms = [np.empty(0, np.intp)], []
    most = min(_MOST_DOCUMENTS, _MOST_CONSTRAINTS // len(task.labels.classes))
    for train, test in task.inner_folds(seed):
        if (room := most - sum(map(len, rows))) <= 0:
            break
        space = prototype_space(frequencies[train], task.labels.take(train), references, form)
        test = np.random.default_rng(seed).permutation(test)[:room]
        rows.append(test)
        terms.append(space.terms(space.vectors(frequencies[test])))
    truth = task.labels.take(np.concatenate(rows))
    return np.concatenate(terms) if terms else np.empty((0, len(truth.classes), 0)), truth


def reference_frequencies(task: TrainingSet, weighting: VectorWeighting) -> Matrix:
    """Classes by concepts: each class's references as one text, which also names its anchors."""
    classes = len(task.labels.classes)
    texts = weighting.frequencies(task.references).tocoo()
    anchors = tally(task.anchor_classes, task.anchors, classes)
    named = with_ancestors(anchors, task.corpus.vocabulary.hierarchy, weighting.decay).tocoo()
    cells = np.append(task.reference_classes[texts.row], named.row), np.append(texts.col, named.col)
    return Matrix(sparse.coo_array((np.append(texts.data, named.data), cells), shape=(classes, WIDTH)))


def prototype_space(frequencies: Matrix, labels: Labels, references: Matrix, form: Form) -> PrototypeSpace:
    weighting, membership = form.weighting, labels.matrix
    in_documents, in_references = Columns.used_in(frequencies).keys, Columns.used_in(references).keys
    restricted = form.published and references.nnz and len(labels)
    columns = Columns(
        np.intersect1d(in_documents, in_references) if restricted else np.union1d(in_documents, in_references)
    )
    documents, texts = columns.compact(frequencies), columns.compact(references)

    frequency_in_class = class_frequencies(documents, membership).astype(np.float64)
    described = texts.T.toarray() > 0
    idf = np.ones(len(columns))
    if weighting.scheme in ("M4", "M5") and len(labels):
        idf *= np.log(len(labels) / np.maximum(np.bincount(documents.indices, minlength=len(columns)), 1))
    if form.class_frequency:
        idf *= np.log(
            len(labels.classes)
            / np.maximum((frequency_in_class > 0 if len(labels) else described).sum(axis=1), 1)
        )
    vectors = weighting.vectors(documents, idf)

    sizes = np.maximum(membership.sum(axis=0), 1)
    sums, described_as = vectors.T @ membership, weighting.vectors(texts, idf).T.toarray()
    if form.published:
        specificity = frequency_in_class / sizes if len(labels) else described.astype(np.float64)
        values = {"references": described_as} if references.nnz else {"documents": sums / sizes}
    else:
        # p(C|i), with large classes damped; squared, so that a concept must be typical of one class.
        mass = sums / np.sqrt(sizes / sizes.mean()) + _REFERENCE_WORTH * described_as
        specificity = (mass / (mass.sum(axis=1, keepdims=True) + _SMOOTHING)) ** 2
        values = {"references": described_as} if references.nnz else {}
        if len(labels):
            values["documents"] = unit_rows(Matrix(sums.T**_FLATTENING)).T.toarray()
    prototypes = {origin: Prototypes(prototype, specificity) for origin, prototype in values.items()}
    return PrototypeSpace(weighting, columns, idf, prototypes)
