"""How often the matches of the labels' names were right in the training documents."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from medgraph._util.arrays import Arrays, distinct, positions_in, run_starts
from medgraph.classify.core.assertions import ASSERTIONS, IS_AFFIRMED
from medgraph.classify.graph.evidence.names import WHOLE, Matches, NameIndex
from medgraph.graphs.matrices import Matrix, entry_rows
from medgraph.ontology.hierarchy import pair, unpair

_USUAL_WHOLE, _USUAL_PART = 0.4, 0.05  # how often a match is right, until the documents say more
_EVEN_BELIEF_AT = 10  # matches under a flag
_KIN_LEVELS = 3


@dataclass(frozen=True)
class NameRecord:
    worth: np.ndarray  # of a match under each assertion, beside an affirmed one
    whole_precision: np.ndarray  # for each name
    part_precision: np.ndarray
    precision_with: np.ndarray  # for each key: of the partial matches that have it, whatever their label
    precision_without: np.ndarray  # and of those that lack it, as notes often do "left" or "malignant"
    kin_precision: np.ndarray  # for each label: of the whole matches of the codes around it
    tried: np.ndarray  # the documents that have a whole name of it
    recall: np.ndarray  # and the share of its documents that have one

    @classmethod
    def of(cls, index: NameIndex, matches: Matches, membership: Matrix, parents: Matrix) -> Self:
        truth = np.sort(pair(entry_rows(membership), membership.indices))
        label, width = index.label[matches.name], membership.shape[1]
        is_right = positions_in(truth, pair(matches.document, label)) >= 0
        whole = matches.coverage >= WHOLE
        worth = _worth(matches.take(whole), label[whole], is_right[whole], membership)
        counted = worth[matches.assertion] > 0.5

        def right_and_tried(chosen: np.ndarray, by: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
            """A document counts once for each."""
            documents, own = unpair(
                distinct(pair(2 * matches.document[chosen] + is_right[chosen], by[chosen]))
            )
            return np.bincount(own, documents % 2, size), np.bincount(own, minlength=size)

        right, tried = right_and_tried(counted & whole, label, width)
        of_kin = _kin_precision(right, tried, parents)
        of_label = (right + of_kin) / (tried + 1)
        name_right, name_tried = right_and_tried(counted & whole, matches.name, len(index.label))
        part_right, part_tried = right_and_tried(counted & ~whole, matches.name, len(index.label))

        # A label that has a whole match says nothing about the parts of its other names.
        named = distinct(pair(matches.document, label)[counted & whole])
        partial = counted & (positions_in(named, pair(matches.document, label)) < 0)
        match, key, found = index.keys_of(matches.take(partial))
        by_key = [
            (np.bincount(key[own], is_right[partial][match[own]], len(index.columns)) + 5 * _USUAL_PART)
            / (np.bincount(key[own], minlength=len(index.columns)) + 5)
            for own in (found, ~found)
        ]
        values = (
            worth,
            (name_right + of_label[index.label]) / (name_tried + 1),
            (part_right + 2 * _USUAL_PART) / (part_tried + 2),
            *by_key,
            of_kin,
            tried,
            (right + 0.5) / (np.bincount(membership.indices, minlength=width) + 1),
        )
        return cls(*(each.astype(np.float32) for each in values))

    def arrays(self) -> Arrays:
        return dict(vars(self))


def _worth(whole: Matches, label: np.ndarray, is_right: np.ndarray, membership: Matrix) -> np.ndarray:
    """A denied name counts only as far as the documents that merely deny it have the label more often than others.

    Coders and indexers do label some denials, and a phenotype's reviewers none.
    """
    pairs = pair(whole.document, label)
    order = np.lexsort([whole.assertion, pairs])
    plainest = order[run_starts(pairs[order])]
    assertion = np.where(IS_AFFIRMED[whole.assertion[plainest]], 0, whole.assertion[plainest])
    prevalence = np.bincount(membership.indices, minlength=membership.shape[1]) / max(1, membership.shape[0])
    beyond_chance = np.bincount(assertion, is_right[plainest] - prevalence[label[plainest]], len(ASSERTIONS))
    lift = beyond_chance / (np.bincount(assertion, minlength=len(ASSERTIONS)) + _EVEN_BELIEF_AT)
    return np.where(IS_AFFIRMED, 1, np.clip(lift / max(lift[0], 0.1), 0, 1))


def _kin_precision(right: np.ndarray, tried: np.ndarray, parents: Matrix) -> np.ndarray:
    """Each label takes its expectation from its parents' branches, and they from theirs."""
    upward = parents.astype(np.float32)
    counts = np.diff(upward.indptr)
    # A much-tried label would drown its kin, so each counts as a few documents at most.
    own = np.stack([right, tried], axis=1) / np.sqrt(np.maximum(tried, 1))[:, None]
    branch = own
    for _ in range(_KIN_LEVELS):
        branch = own + upward.T @ branch
    expected = np.full(len(right), _USUAL_WHOLE)
    for _ in range(_KIN_LEVELS):
        of_branch = (branch[:, 0] + 3 * expected) / (branch[:, 1] + 3)
        expected = np.where(counts > 0, upward @ of_branch / np.maximum(counts, 1), _USUAL_WHOLE)
    return expected
