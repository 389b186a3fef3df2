"""The trained form of the `graph` method: one linear map over several blocks of features."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from medgraph._util.arrays import Arrays, nest
from medgraph.classify.core.corpus import Corpus, word_occurrences
from medgraph.classify.core.scorer import Shares
from medgraph.extract.mentions import Reading
from medgraph.graphs.matrices import Ancestry, Columns, Matrix, unit_rows, with_values

# The semantic types that each source of concepts keeps, if not all.
CONCEPT_SOURCES = {
    "concepts": (),
    "exact": (),
    "diseases": ("disease",),
    "sites": ("anatomy", "organism", "procedure"),
    "opening": (),
    "opening_diseases": ("disease",),
}


@dataclass(frozen=True)
class Sources:
    """How a corpus's counts become the wide matrices that blocks draw on."""

    decay: float  # per hop upward; 0 leaves the hierarchy out
    unaffirmed: float = 0.3  # what a negated or a relative's mention counts for
    opening_bonus: float = 2.0

    def mentioned(self, corpus: Corpus, source: str) -> Matrix:
        return self._chosen(corpus, self._weighted(corpus), source)

    def _weighted(self, corpus: Corpus) -> Matrix:
        counts = corpus.counts
        others = corpus.unaffirmed() * np.float32(self.unaffirmed)
        return counts["count"] + others + counts["opening"] * np.float32(self.opening_bonus)

    @staticmethod
    def _chosen(corpus: Corpus, weighted: Matrix, source: str) -> Matrix:
        counts = corpus.counts["opening"] if source.startswith("opening") else weighted
        return corpus.of_types(counts, CONCEPT_SOURCES[source])

    def lifts(self, source: str) -> bool:
        return source != "exact" and self.decay > 0

    def matrices(self, corpus: Corpus, sources: Iterable[str]) -> dict[str, Matrix]:
        weighted = self._weighted(corpus)
        ancestry = Ancestry(Columns.used_in(weighted), corpus.vocabulary.hierarchy, self.decay)

        def matrix(source: str) -> Matrix:
            if source not in CONCEPT_SOURCES:
                return corpus.counts[source]
            mentioned = self._chosen(corpus, weighted, source)
            return ancestry.lifted(mentioned) if self.lifts(source) else mentioned

        return {source: matrix(source) for source in dict.fromkeys(sources)}


def scaled(compact: Matrix, scale: np.ndarray) -> Matrix:
    """log(1 + count) times each feature's scale, at length 1."""
    return unit_rows(with_values(compact, np.log1p(compact.data) * scale.take(compact.indices)))


@dataclass(frozen=True)
class Block:
    source: str
    columns: Columns
    scale: np.ndarray
    weights: np.ndarray  # columns by classes

    def features(self, wide: Matrix) -> Matrix:
        return scaled(self.columns.compact(wide), self.scale)


@dataclass(frozen=True)
class GraphScorer:
    method: ClassVar[str] = "graph"

    sources: Sources
    blocks: list[Block]
    intercepts: np.ndarray
    anchors: np.ndarray  # concepts; an `exact` block after the others holds what lies under them

    @property
    def uses_words(self) -> bool:
        return any(block.source not in CONCEPT_SOURCES for block in self.blocks)

    def scores(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        scores, known = np.tile(self.intercepts, (len(corpus), 1)), np.zeros(len(corpus), bool)
        wide = self.sources.matrices(corpus, (block.source for block in self.blocks))
        for block in self.blocks:
            features = block.features(wide[block.source])
            scores += features @ block.weights
            # A known word ending alone is no ground for an answer.
            known |= (np.diff(features.indptr) > 0) & (block.source != "affixes")
        return scores, known

    def shares(self, corpus: Corpus, reading: Reading) -> Shares:
        shares = Shares(self.intercepts)
        occurrences = word_occurrences(reading)
        hierarchy = corpus.vocabulary.hierarchy
        wide = self.sources.matrices(corpus, (block.source for block in self.blocks))
        for block in self.blocks:
            if block.source in CONCEPT_SOURCES:
                mentioned = self.sources.mentioned(corpus, block.source)
                climb = {} if self.sources.lifts(block.source) else {"max_hops": 0}
                rows, keys, hops = hierarchy.ancestors(mentioned.indices, **climb)
                units, amounts = mentioned.indices[rows], mentioned.data[rows] * self.sources.decay**hops
            else:
                units, keys = occurrences[block.source]
                amounts = np.ones(len(keys))
            # A feature's share is split among the mentions or words that made up its count.
            columns = block.columns.positions(keys)
            units, keys, amounts, columns = (part[columns >= 0] for part in (units, keys, amounts, columns))
            fractions = amounts / np.bincount(columns, amounts)[columns]
            features = block.features(wide[block.source]).toarray()[0]
            values = (fractions * features[columns])[:, None] * block.weights[columns]
            if block.source not in CONCEPT_SOURCES:
                shares.words.append((units, values))
            elif len(self.anchors) and block is self.blocks[-1]:
                rows, above, _ = hierarchy.ancestors(units)
                anchored = np.flatnonzero(np.isin(above, self.anchors))[::-1]  # the nearest is written last
                keys[rows[anchored]] = above[anchored]
                shares.concepts.append((units, keys, values))
            else:
                shares.concepts.append((units, keys, values))
        return shares

    def state(self) -> tuple[dict[str, Any], Arrays]:
        arrays = {"intercepts": self.intercepts, "anchors": self.anchors}
        for number, block in enumerate(self.blocks):
            arrays |= nest(
                str(number), {"keys": block.columns.keys, "scale": block.scale, "weights": block.weights}
            )
        return {"sources": asdict(self.sources), "blocks": [block.source for block in self.blocks]}, arrays

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        blocks = [
            Block(source, Columns(arrays[f"{at}/keys"]), arrays[f"{at}/scale"], arrays[f"{at}/weights"])
            for at, source in enumerate(meta["blocks"])
        ]
        return cls(Sources(**meta["sources"]), blocks, arrays["intercepts"], arrays["anchors"])
