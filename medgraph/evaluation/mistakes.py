"""What the report shows beside its figures: each class's telling concepts, and the surest mistakes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from medgraph.evaluation.metrics import wrong_labels
from medgraph.evaluation.outcome import Outcome, Tested, is_true
from medgraph.graphs.matrices import Columns, entry_rows
from medgraph.graphs.srw import class_frequencies, class_relevance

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
