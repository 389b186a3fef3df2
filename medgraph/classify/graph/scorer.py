"""The trained form of the `graph` method: one linear map over several blocks of features."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from medgraph._util.arrays import Arrays, nest, unnest
from medgraph.classify.core.corpus import Corpus, word_occurrences
from medgraph.classify.core.features import FEATURE_KINDS, Counting
from medgraph.classify.core.scorer import Scores, Shares
from medgraph.classify.graph.blocks import Block
from medgraph.extract.mentions import Reading
from medgraph.ontology.hierarchy import Hierarchy


@dataclass(frozen=True)
class GraphScorer:
    method: ClassVar[str] = "graph"

    counting: Counting
    blocks: list[Block]
    intercepts: np.ndarray
    anchors: np.ndarray  # concepts

    @property
    def uses_words(self) -> bool:
        return any(not FEATURE_KINDS[block.kind].of_concepts for block in self.blocks)

    def scores(self, corpus: Corpus) -> Scores:
        scores, known = np.tile(self.intercepts, (len(corpus), 1)), np.zeros(len(corpus), bool)
        wide = self.counting.matrices(corpus, (block.kind for block in self.blocks))
        for block in self.blocks:
            features = block.features(wide[block.kind])
            scores += features @ block.weights
            if FEATURE_KINDS[block.kind].grounds_an_answer:
                known |= np.diff(features.indptr) > 0
        return Scores(scores, known)

    def shares(self, corpus: Corpus, reading: Reading) -> Shares:
        shares = Shares(self.intercepts)
        occurrences = word_occurrences(reading)
        hierarchy = corpus.vocabulary.hierarchy
        wide = self.counting.matrices(corpus, (block.kind for block in self.blocks))
        for block in self.blocks:
            kind = FEATURE_KINDS[block.kind]
            if kind.of_concepts:
                mentioned = self.counting.mentioned(corpus, block.kind)
                climb = {} if self.counting.climbs(block.kind) else {"max_hops": 0}
                rows, keys, hops = hierarchy.ancestors(mentioned.indices, **climb)
                origins, amounts = mentioned.indices[rows], mentioned.data[rows] * self.counting.decay**hops
            else:
                origins, keys = occurrences[block.kind]
                amounts = np.ones(len(keys))
            # A feature's share is split among the mentions or words that made up its count.
            columns = block.columns.positions(keys)
            origins, keys, amounts, columns = (
                each[columns >= 0] for each in (origins, keys, amounts, columns)
            )
            fractions = amounts / np.bincount(columns, amounts)[columns]
            features = block.features(wide[block.kind]).toarray()[0]
            values = (fractions * features[columns])[:, None] * block.weights[columns]
            if not kind.of_concepts:
                shares.words.append((origins, values))
            elif kind.through_anchor:
                shares.concepts.append((origins, self._nearest_anchors(origins, hierarchy), values))
            else:
                shares.concepts.append((origins, keys, values))
        return shares

    def _nearest_anchors(self, concepts: np.ndarray, hierarchy: Hierarchy) -> np.ndarray:
        rows, above, _ = hierarchy.ancestors(concepts)
        anchored = np.flatnonzero(np.isin(above, self.anchors))[::-1]  # the nearest is written last
        nearest = concepts.copy()
        nearest[rows[anchored]] = above[anchored]
        return nearest

    def state(self) -> tuple[dict[str, Any], Arrays]:
        arrays = {"intercepts": self.intercepts, "anchors": self.anchors}
        for number, block in enumerate(self.blocks):
            arrays |= nest(str(number), block.arrays())
        return {"counting": asdict(self.counting), "blocks": [block.kind for block in self.blocks]}, arrays

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        blocks = [Block.from_arrays(kind, unnest(str(at), arrays)) for at, kind in enumerate(meta["blocks"])]
        return cls(Counting(**meta["counting"]), blocks, arrays["intercepts"], arrays["anchors"])
