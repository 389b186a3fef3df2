"""Blocks that need no labelled document: nearness to reference texts, and votes for anchors."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.features import Counting
from medgraph.classify.core.training_set import TrainingSet
from medgraph.classify.graph.blocks import Block, dense, scaled
from medgraph.extract.vocabulary.index import MINOR_ID
from medgraph.graphs.matrices import Columns, Matrix, from_rows, unit_rows
from medgraph.graphs.srw import class_frequencies

# How far each block is trusted until labelled documents say more.
_REFERENCE_TRUST = {
    "concepts": 3.0,
    "diseases": 6.0,
    "sites": 5.0,
    "opening": 2.5,
    "opening_diseases": 2.5,
    "words": 5.0,
    "affixes": 11.0,
    "phrases": 3.0,
}
_ANCHOR_NAME_TRUST = {
    "diseases": 7.0,
    "opening_diseases": 4.0,
    "words": 7.0,
    "opening_words": 5.0,
    "affixes": 10.0,
}
_ANCHOR_TRUST = 3.0
_NAMES_PER_CLASS = 400


class Prior(NamedTuple):
    block: Block
    expected_trust: float


def prior_blocks(task: TrainingSet, counting: Counting) -> list[Prior]:
    """For few classes, so their weights are dense."""
    blocks = reference_blocks(task, counting)
    if len(task.anchors):
        concepts, hops = _under_anchors(task)
        # The names under an anchor serve as its reference text, for documents that mention none of them.
        names = Corpus.read(task.extractor, [_names(task, concepts, column) for column in hops.T], words=True)
        # A list of names has no opening of its own, so a document's opening is held against all of it.
        whole = {"opening": names.counts["count"], "opening_words": names.counts["words"]}
        names = replace(names, counts=names.counts | whole)
        blocks += _nearness(
            names,
            sparse.eye_array(hops.shape[1], dtype=np.float32, format="csr"),
            counting,
            _ANCHOR_NAME_TRUST,
        )
        blocks.append(Prior(_votes(concepts, np.isfinite(hops)), _ANCHOR_TRUST))
    return [Prior(replace(block, weights=dense(block.weights)), trust) for block, trust in blocks]


def reference_blocks(task: TrainingSet, counting: Counting) -> list[Prior]:
    if not (count := len(task.references)):
        return []
    shape = count, len(task.labels.classes)
    membership = from_rows(np.arange(count), task.reference_classes, np.ones(count, np.float32), shape)
    return _nearness(task.references, membership, counting, _REFERENCE_TRUST)


def _nearness(texts: Corpus, membership: Matrix, counting: Counting, trust: dict[str, float]) -> list[Prior]:
    """Cosine to each class's texts, with features weighed by how few classes have them."""
    blocks = []
    for kind, wide in counting.matrices(texts, trust).items():
        columns = Columns.used_in(wide)
        compact = columns.compact(wide)
        class_frequency = (class_frequencies(compact, membership) > 0).sum(axis=1)
        scale = np.log((membership.shape[1] + 0.5) / class_frequency).astype(np.float32)
        centroids = Matrix(unit_rows(Matrix(membership.T @ scaled(compact, scale)).sqrt()).T)
        blocks.append(Prior(Block(kind, columns, scale, centroids), trust[kind]))
    return blocks


def _under_anchors(task: TrainingSet) -> tuple[np.ndarray, np.ndarray]:
    """The concepts under any anchor, and their hops below each class's nearest one (or infinity)."""
    rows, below, hops = task.corpus.vocabulary.hierarchy.descendants(task.anchors)
    concepts, which = np.unique(below, return_inverse=True)
    nearest = np.full((len(concepts), len(task.labels.classes)), np.inf, np.float32)
    np.minimum.at(nearest, (which, task.anchor_classes[rows]), hops)
    return concepts, nearest


def _names(task: TrainingSet, concepts: np.ndarray, hops: np.ndarray) -> str:
    vocabulary = task.corpus.vocabulary
    nearest = concepts[np.argsort(hops, kind="stable")[: np.isfinite(hops).sum()]]
    major = np.array([not re.match(MINOR_ID, concept) for concept in vocabulary.ids(nearest)], bool)
    return ". ".join(vocabulary.names(nearest[major][:_NAMES_PER_CLASS]))


def _votes(concepts: np.ndarray, under: np.ndarray) -> Block:
    """A mention votes for each class above it: less where it has several, and less for a sprawling class."""
    sizes = np.maximum(under.sum(axis=0), 1)
    votes = (
        under
        / np.sqrt(under.sum(axis=1, keepdims=True))
        * (np.median(sizes[under.any(axis=0)]) / sizes) ** 0.2
    )
    return Block("anchored", Columns(concepts.astype(np.int32)), np.ones(len(concepts), np.float32), votes)
