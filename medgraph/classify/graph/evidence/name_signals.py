"""What the matches of a label's names say, and how often such matches were right in training."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from medgraph._util.arrays import Arrays, distinct, positions_in, run_starts, spread
from medgraph.classify.core.assertions import ASSERTIONS, IS_AFFIRMED
from medgraph.classify.core.passages import Passages
from medgraph.classify.graph.evidence.hits import Hits
from medgraph.classify.graph.evidence.names import WHOLE, Matches, NameIndex
from medgraph.graphs.matrices import Matrix, entry_rows
from medgraph.ontology.hierarchy import pair, unpair

_NEARLY = 0.75
_USUAL_WHOLE, _USUAL_PART = 0.4, 0.05  # how often a match is right, until the documents say more


@dataclass(frozen=True)
class NameRecord:
    whole_precision: np.ndarray  # for each name
    part_precision: np.ndarray
    tried: np.ndarray  # for each label: the documents that have a whole name of it
    recall: np.ndarray  # and the share of its documents that have one

    @classmethod
    def of(cls, index: NameIndex, matches: Matches, membership: Matrix) -> Self:
        """From the affirmed matches in the documents of `membership`."""
        truth = np.sort(pair(entry_rows(membership), membership.indices))
        width = membership.shape[1]

        def right_and_tried(
            chosen: np.ndarray, by: np.ndarray, label_of: np.ndarray
        ) -> tuple[np.ndarray, np.ndarray]:
            documents, own = unpair(distinct(pair(matches.document[chosen], by[chosen])))
            right = positions_in(truth, pair(documents, label_of[own])) >= 0
            return np.bincount(own, right, len(label_of)), np.bincount(own, minlength=len(label_of))

        whole = matches.coverage >= WHOLE
        right, tried = right_and_tried(whole, index.label[matches.name], np.arange(width))
        of_label = (right + _USUAL_WHOLE) / (tried + 1)
        name_right, name_tried = right_and_tried(whole, matches.name, index.label)
        part_right, part_tried = right_and_tried(~whole, matches.name, index.label)
        values = (
            (name_right + of_label[index.label]) / (name_tried + 1),
            (part_right + 2 * _USUAL_PART) / (part_tried + 2),
            tried,
            (right + 0.5) / (np.bincount(membership.indices, minlength=width) + 1),
        )
        return cls(*(each.astype(np.float32) for each in values))

    def arrays(self) -> Arrays:
        return dict(vars(self))


def name_hits(index: NameIndex, record: NameRecord, matches: Matches, passages: Passages) -> Hits:
    name, coverage = matches.name, matches.coverage
    assertion, sentence = passages.assertion[matches.passage], passages.sentence[matches.passage]
    affirmed = IS_AFFIRMED[assertion]
    covered = coverage * affirmed
    whole = covered >= WHOLE
    nearly = coverage * (coverage >= _NEARLY)
    weight, by_concepts, label = index.weight[name], index.by_concepts[name], index.label[name]
    strongest = {
        "name by stems": covered * ~by_concepts,
        "name by concepts": covered * by_concepts,
        "whole name by stems": whole & ~by_concepts,
        "whole name by concepts": whole & by_concepts,
        "title": covered**2 * index.is_title[name],
        "name's weight": weight * covered**2 / 10,
        "nearness to whole": affirmed / (1 + weight * (1 - np.minimum(coverage, 1)) / 3),
        "whole name's precision": whole * record.whole_precision[name],
        "name part's precision": (affirmed & ~whole) * record.part_precision[name],
        "early name": nearly * affirmed / np.sqrt(1 + sentence, dtype=np.float32),
        "longest name": covered * _against_longer_names(index, matches),
        **{f"{flag} name": nearly * (assertion == at) for at, flag in enumerate(ASSERTIONS)},
    }
    # A sentence counts once, however many of the label's names it has.
    places = pair(matches.passage, label)
    order = np.lexsort([-coverage, places])
    best = np.zeros(len(name), bool)
    best[order[run_starts(places[order])]] = True
    summed = {"sentences with the name": best & whole, "sentences with a part": best * covered**2 * ~whole}
    rarest = index.shares.indices[index.shares.indptr[name]]
    sites = {"stem": (rarest, coverage * ~by_concepts), "concept": (rarest, coverage * by_concepts)}
    return Hits(matches.document, label, strongest, summed, sites)


def _against_longer_names(index: NameIndex, matches: Matches) -> np.ndarray:
    """Below 1 where the passage has more of another name with the same rarest key.

    So "renal failure" counts for less in "acute renal failure".
    """
    shares = index.shares
    strength = index.weight[matches.name] * matches.coverage**3
    match, entries = spread(shares.indptr[matches.name], np.diff(shares.indptr)[matches.name])
    _, cell = np.unique(pair(matches.passage[match], shares.indices[entries]), return_inverse=True)
    strongest = np.zeros(len(cell), np.float32)
    np.maximum.at(strongest, cell, strength[match])
    rivals = np.bincount(match, strongest[cell] * shares.data[entries], len(strength))
    return np.asarray(strength / rivals, np.float32)
