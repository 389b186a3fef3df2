"""The tables of the `graph` method's blocks and views, and a linear SVM on each view."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from medgraph.classify.core.labels import Labels
from medgraph.classify.core.svm import fit_svm
from medgraph.classify.graph.blocks import scaled
from medgraph.graphs.matrices import Matrix
from medgraph.graphs.srw import srw, with_class_of_none

_DOCUMENTS_AT_ONCE = 40_000


# The weightings. Each gives 0 to a feature that the documents lack, so a fold knows only its own.
def _srw(counts: Matrix, labels: Labels) -> np.ndarray:
    return srw(counts, with_class_of_none(labels.matrix))


def _root_srw(counts: Matrix, labels: Labels) -> np.ndarray:
    return np.sqrt(_srw(counts, labels))


def idf(counts: Matrix, labels: Labels) -> np.ndarray:
    frequency = _document_frequency(counts)
    return (frequency > 0) * (1 + np.log((1 + len(labels)) / (1 + frequency)))


def _even(counts: Matrix, labels: Labels) -> np.ndarray:
    return _document_frequency(counts) > 0


def _document_frequency(counts: Matrix) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1])


class BlockSpec(NamedTuple):
    kind: str  # in FEATURE_KINDS
    weighting: Callable[[Matrix, Labels], np.ndarray]
    drops_rare: bool = False  # in a large corpus, a feature of one document only adds bulk


class View(NamedTuple):
    blocks: tuple[str, ...]
    expected_trust: float  # its weight until the stack has seen enough documents to know better
    cost: float = 1.0  # times the user's C


BLOCKS = {
    "concepts": BlockSpec("concepts", _srw),
    "plain concepts": BlockSpec("concepts", _even),
    "exact concepts": BlockSpec("exact", _srw),
    "flagged concepts": BlockSpec("flagged", _srw),
    "diseases": BlockSpec("diseases", _root_srw),
    "sites": BlockSpec("sites", _root_srw),
    "opening": BlockSpec("opening", _srw),
    "opening diseases": BlockSpec("opening_diseases", _root_srw),
    "words": BlockSpec("words", _srw),
    "opening words": BlockSpec("opening_words", _srw),
    "affixes": BlockSpec("affixes", _srw),
    "phrases": BlockSpec("phrases", idf, drops_rare=True),
}
VIEWS = {
    "joined": View(
        ("concepts", "plain concepts", "exact concepts", "diseases", "opening", "words", "opening words"),
        expected_trust=1.6,
        cost=2.0,
    ),
    "concepts": View(("concepts",), 0.5),
    "diseases": View(("diseases",), 0.3),
    "opening diseases": View(("opening diseases",), 0.3),
    "flagged concepts": View(("flagged concepts",), 0.2),
    "sites": View(("sites",), 0.3),
    "words": View(("words", "affixes"), 1.2),
    "phrases": View(("phrases",), 1.2),
}


@dataclass
class FittedView:
    weights: dict[str, np.ndarray]  # by block
    intercepts: np.ndarray

    def scores(self, features: Mapping[str, Matrix]) -> np.ndarray:
        return sum(features[block] @ weights for block, weights in self.weights.items()) + self.intercepts


def block_scales(counts: Mapping[str, Matrix], labels: Labels, least_frequency: int) -> dict[str, np.ndarray]:
    """For each block, its features' scales. `counts` has a compact matrix for each kind of feature."""
    scales = {}
    for name, block in BLOCKS.items():
        scales[name] = block.weighting(counts[block.kind], labels).astype(np.float32)
        if block.drops_rare:
            scales[name] *= _document_frequency(counts[block.kind]) >= least_frequency
    return scales


def block_features(
    counts: Mapping[str, Matrix], scales: Mapping[str, np.ndarray], rows: np.ndarray
) -> dict[str, Matrix]:
    return {name: scaled(counts[BLOCKS[name].kind][rows], scale) for name, scale in scales.items()}


def fit_views(
    counts: Mapping[str, Matrix], scales: Mapping[str, np.ndarray], labels: Labels, cost: float, seed: int
) -> dict[str, FittedView]:
    """The solver needs several copies of its input, so a large corpus is learned in parts, and they are averaged."""
    by_class = np.lexsort([np.arange(len(labels)), labels.matrix.argmax(axis=1)])
    parts = -(-len(labels) // _DOCUMENTS_AT_ONCE)
    fitted = {name: FittedView({}, np.zeros(len(labels.classes))) for name in VIEWS}
    for part in range(parts):
        rows = np.sort(by_class[part::parts])
        features = block_features(counts, scales, rows)
        for name, view in VIEWS.items():
            shrink = np.float32(len(view.blocks) ** -0.5)  # back to length 1
            joined = sparse.hstack([features[block] for block in view.blocks], format="csr") * shrink
            weights, intercepts = fit_svm(joined, labels.take(rows), cost * view.cost, seed, balanced=True)
            ends = np.cumsum([features[block].shape[1] for block in view.blocks])
            fitted[name].intercepts += intercepts / parts
            for block, own in zip(view.blocks, np.split(weights * (shrink / parts), ends[:-1]), strict=True):
                fitted[name].weights[block] = fitted[name].weights.get(block, 0) + own
    return fitted
