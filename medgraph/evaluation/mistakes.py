"""What the report shows beside its figures: each class's telling concepts, and the surest mistakes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from medgraph.classify.core.training_set import TrainingSet
from medgraph.classify.kernel.training import graph_space
from medgraph.evaluation.methods import Answers
from medgraph.graphs.enrichment import REDUCTION, SIMILARITY, GraphSpace
from medgraph.graphs.matrices import Columns, Matrix
from medgraph.graphs.srw import class_frequencies, class_relevance
from medgraph.report.document import DocumentView

_MISTAKES_SHOWN = 12
_TELLING_CONCEPTS = 6


def telling_concepts(task: TrainingSet) -> list[list[str]]:
    """For each class, the names of the affirmed concepts that are most relevant to it, as srw has it."""
    concepts, membership = Columns.used_in(task.corpus.mentions()), Matrix(task.labels.matrix)
    counts = concepts.compact(task.corpus.mentions())
    anywhere = np.bincount(counts.indices, minlength=len(concepts))
    relevance = class_relevance(
        class_frequencies(counts, membership), anywhere, membership.sum(axis=0)
    ).tocsc()
    names = []
    for low, high in pairwise(relevance.indptr):
        best = np.argsort(-relevance.data[low:high], kind="stable")[:_TELLING_CONCEPTS]
        names.append(task.corpus.vocabulary.names(concepts.keys[relevance.indices[low:high][best]]))
    return names


def surest_mistakes(task: TrainingSet, ids: Sequence[str], answers: Answers) -> list[dict[str, Any]]:
    """Each as a `view` of the document with its enriched graph, and the labels that were `predicted`."""
    truth, (chosen, probabilities) = task.labels.matrix, answers
    wrong = np.flatnonzero((chosen != truth).any(axis=1))
    if probabilities is not None:
        wrong = wrong[np.argsort(-(probabilities * ~truth).max(axis=1)[wrong], kind="stable")]
    space, classes = (
        graph_space(task.corpus, task.labels, SIMILARITY, REDUCTION),
        np.array(task.labels.classes),
    )
    return [
        {
            "view": _view(task, row, ids[row], classes[truth[row]].tolist(), space),
            "predicted": classes[chosen[row]].tolist(),
        }
        for row in wrong[:_MISTAKES_SHOWN]
    ]


def _view(task: TrainingSet, row: int, name: str, labels: list[Any], space: GraphSpace) -> DocumentView:
    vocabulary, keys = task.corpus.vocabulary, space.concepts.keys
    counts, text = task.corpus.mentions()[[row]], task.corpus.texts[row]
    node_weights, link_weights = space.graphs(counts)
    heaviest = np.argsort(-node_weights.data, kind="stable")
    concepts = keys[node_weights.indices[heaviest]]
    nodes = [
        {"concept": concept, "name": name, "weight": weight, "mentioned": mentioned}
        for concept, name, weight, mentioned in zip(
            vocabulary.ids(concepts),
            vocabulary.names(concepts),
            node_weights.data[heaviest].tolist(),
            np.isin(concepts, counts.indices).tolist(),
            strict=True,
        )
    ]
    links = [
        {"child": child, "parent": parent, "weight": weight}
        for child, parent, weight in zip(
            vocabulary.ids(keys[space.children[link_weights.indices]]),
            vocabulary.ids(keys[space.parents[link_weights.indices]]),
            link_weights.data.tolist(),
            strict=True,
        )
    ]
    return DocumentView(name, text, labels, task.extractor.extract([text])[0], nodes, links)
