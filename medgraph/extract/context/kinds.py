"""The broad kind of a concept, which a few rules ask for. Only the concepts that they meet are looked up."""

from functools import lru_cache

import numpy as np

from medgraph.extract.vocabulary.vocabulary import Vocabulary
from medgraph.ontology.semantic_types import broad_kind


class ConceptKinds:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._kinds_of = lru_cache(maxsize=100_000)(self._look_up)

    def are(self, concepts: np.ndarray, *wanted: str) -> np.ndarray:
        """Which concepts are of one of these sets of semantic types, and no disease as well."""
        kinds = map(self._kinds_of, concepts.tolist())
        return np.array(["disease" not in own and not own.isdisjoint(wanted) for own in kinds], bool)

    def _look_up(self, concept: int) -> frozenset[str]:
        return frozenset(map(_broad_kind, self._vocabulary.types(concept)))


_broad_kind = lru_cache(maxsize=1000)(broad_kind)
