"""What the report shows beside its figures: each class's telling concepts, and the surest mistakes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from medgraph.classify.kernel.training import graph_space
from medgraph.evaluation.metrics import wrong_labels
from medgraph.evaluation.outcome import Outcome, Tested, is_true
from medgraph.graphs.enrichment import REDUCTION, SIMILARITY, GraphSpace
from medgraph.graphs.matrices import Columns, entry_rows
from medgraph.graphs.srw import class_frequencies, class_relevance
from medgraph.report.document import DocumentView, filler_among

_MISTAKES_SHOWN = 12
_TELLING_CONCEPTS = 6


def telling_concepts(tested: Tested, labels: Sequence[Any]) -> list[list[str]]:
    """For each label, the names of the affirmed concepts that are most relevant to it, as srw has it."""
    vocabulary, mentions = tested.corpus.vocabulary, tested.corpus.mentions()
    mentioned = Columns.used_in(mentions).keys
    concepts = Columns(mentioned[~vocabulary.is_filler(mentioned)])
    counts, membership = (
        concepts.compact(mentions),
        tested.labels.membership[:, tested.labels.columns(labels)],
    )
    anywhere = np.bincount(counts.indices, minlength=len(concepts))
    relevance = class_relevance(
        class_frequencies(counts, membership), anywhere, membership.sum(axis=0)
    ).tocsc()
    names = []
    for low, high in pairwise(relevance.indptr):
        best = np.argsort(-relevance.data[low:high], kind="stable")[:_TELLING_CONCEPTS]
        names.append(vocabulary.names(concepts.keys[relevance.indices[low:high][best]]))
    return names


def mistakes_first(tested: Tested, outcome: Outcome) -> np.ndarray:
    """The documents' rows: the mistakes, from the surest down, and then those that are right."""
    truth, chosen = tested.labels.membership, outcome.chosen
    false = ~is_true(chosen, truth)
    sureness = np.full(len(tested.ids), -np.inf)
    np.maximum.at(sureness, entry_rows(chosen)[false], chosen.data[false])
    return np.lexsort([-sureness, wrong_labels(outcome.given, truth) == 0])


def surest_mistakes(tested: Tested, outcome: Outcome) -> list[dict[str, Any]]:
    """Each as a `view` of the document with its enriched graph, and the labels that were `predicted`."""
    truth, chosen, classes = tested.labels.membership, outcome.chosen, tested.labels.classes
    false = ~is_true(chosen, truth)
    sureness = np.full(len(tested.ids), -np.inf)
    np.maximum.at(sureness, entry_rows(chosen)[false], chosen.data[false])
    wrong = np.flatnonzero(wrong_labels(outcome.given, truth))
    space = graph_space(tested.corpus, tested.labels, SIMILARITY, REDUCTION)
    return [
        {
            "view": _view(tested, row, [classes[column] for column in truth[[row]].indices], space),
            "predicted": [classes[column] for column in chosen[[row]].indices],
        }
        for row in wrong[np.argsort(-sureness[wrong], kind="stable")[:_MISTAKES_SHOWN]]
    ]


def _view(tested: Tested, row: int, labels: list[Any], space: GraphSpace) -> DocumentView:
    vocabulary, keys = tested.corpus.vocabulary, space.concepts.keys
    counts, text = tested.corpus.mentions()[[row]], tested.corpus.texts[row]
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
    (mentions,) = tested.extractor.extract([text])
    return DocumentView(
        tested.ids[row], text, labels, mentions, nodes, links, filler_among(nodes, vocabulary)
    )
