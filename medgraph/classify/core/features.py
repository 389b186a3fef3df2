"""The table of the kinds of feature, and how a corpus's counts become a wide matrix of each."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from medgraph.classify.core.corpus import Corpus
from medgraph.graphs.matrices import Ancestry, Columns, Matrix


class FeatureKind(NamedTuple):
    of_concepts: bool  # otherwise of words, which the corpus has counted under the kind's name
    types: tuple[str, ...] = ()  # the semantic types that it keeps, if not all
    opening_only: bool = False
    with_ancestors: bool = False
    through_anchor: bool = False  # a mention counts for the anchor above it
    grounds_an_answer: bool = True


FEATURE_KINDS = {
    "concepts": FeatureKind(True, with_ancestors=True),
    "exact": FeatureKind(True),
    "anchored": FeatureKind(True, through_anchor=True),
    "diseases": FeatureKind(True, ("disease",), with_ancestors=True),
    "sites": FeatureKind(True, ("anatomy", "organism", "procedure"), with_ancestors=True),
    "opening": FeatureKind(True, opening_only=True, with_ancestors=True),
    "opening_diseases": FeatureKind(True, ("disease",), opening_only=True, with_ancestors=True),
    "words": FeatureKind(False),
    "opening_words": FeatureKind(False),
    "affixes": FeatureKind(False, grounds_an_answer=False),  # a known word ending alone says too little
    "phrases": FeatureKind(False),
}


@dataclass(frozen=True)
class Counting:
    """What a mention counts for."""

    decay: float  # per hop upward; 0 leaves the hierarchy out
    unaffirmed: float = 0.3  # a negated or a relative's mention
    opening_bonus: float = 2.0

    def mentioned(self, corpus: Corpus, kind: str) -> Matrix:
        """The counts of a kind of concept feature, before ancestors are added."""
        return self._of_kind(corpus, self._weighted(corpus), FEATURE_KINDS[kind])

    def climbs(self, kind: str) -> bool:
        return FEATURE_KINDS[kind].with_ancestors and self.decay > 0

    def matrices(self, corpus: Corpus, kinds: Iterable[str]) -> dict[str, Matrix]:
        kinds = list(dict.fromkeys(kinds))
        weighted = self._weighted(corpus)
        matrices = {
            name: self._of_kind(corpus, weighted, kind) if kind.of_concepts else corpus.counts[name]
            for name, kind in zip(kinds, map(FEATURE_KINDS.__getitem__, kinds), strict=True)
        }
        if climbing := list(filter(self.climbs, kinds)):
            ancestry = Ancestry(Columns.used_in(weighted), corpus.vocabulary.hierarchy, self.decay)
            matrices |= {name: ancestry.lifted(matrices[name]) for name in climbing}
        return matrices

    def _weighted(self, corpus: Corpus) -> Matrix:
        counts = corpus.counts
        others = corpus.unaffirmed() * np.float32(self.unaffirmed)
        return counts["count"] + others + counts["opening"] * np.float32(self.opening_bonus)

    @staticmethod
    def _of_kind(corpus: Corpus, weighted: Matrix, kind: FeatureKind) -> Matrix:
        return corpus.of_types(corpus.counts["opening"] if kind.opening_only else weighted, kind.types)
