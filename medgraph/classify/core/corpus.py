"""Documents as the classifiers see them: counts of concepts, and of hashed words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Self

import numpy as np
from scipy import sparse

from medgraph._util.arrays import MIX
from medgraph.extract.extractor import Extractor
from medgraph.extract.flags import UNAFFIRMED
from medgraph.extract.mentions import Reading
from medgraph.extract.text.tokens import STOP
from medgraph.extract.vocabulary.vocabulary import Vocabulary
from medgraph.graphs.enrichment import SimilarPairs
from medgraph.graphs.matrices import Columns, Matrix, keep_entries, tally

_AFFIX_SIZES = (4, 6)
_OPENING_REPEATS = 2


def concept_counts(reading: Reading) -> dict[str, Matrix]:
    height = len(reading.tokens.origins)
    return {
        name: tally(reading.document[chosen], reading.mentions.value[chosen], height)
        for name, chosen in reading.channels().items()
    }


def word_occurrences(reading: Reading) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each kind of word feature: the word at which each one occurs, and its hash."""
    tokens = reading.tokens

    def column(hashes: np.ndarray) -> np.ndarray:
        return (hashes >> np.uint64(34)).astype(np.int32)

    kept = reading.kept_words()
    plain = np.flatnonzero(kept)
    opening = plain[plain < reading.opening_end[tokens.document[plain]]]
    stressed = np.concatenate([plain, *[opening] * _OPENING_REPEATS])
    spelled = tokens.words.spelled.take(tokens.kind)
    words = column(spelled)

    example = np.empty(len(tokens.words.spelled), np.intp)
    example[tokens.kind] = np.arange(len(tokens))
    start, end = tokens.start[example], tokens.end[example]
    at, affixes = [], []
    for size in _AFFIX_SIZES:
        long = stressed[(end - start >= size).take(tokens.kind[stressed])]
        for side, places in enumerate((start, end - size)):
            at.append(long)
            hashes = (tokens.letters(places, size) + np.uint64(side << 60)) * MIX
            affixes.append(column(hashes).take(tokens.kind[long]))

    second = np.flatnonzero(kept & (tokens.gap[:-1] & STOP == 0))
    pairs = column(spelled[second - 1] * MIX + spelled[second])
    return {
        "words": (stressed, words[stressed]),
        "opening_words": (opening, words[opening]),
        "affixes": (np.concatenate(at), np.concatenate(affixes)),
        "phrases": (np.concatenate([plain, second]), np.concatenate([words[plain], pairs])),
    }


@dataclass(frozen=True)
class Corpus:
    """`counts` holds a wide matrix for each channel, and for each kind of word feature where asked."""

    vocabulary: Vocabulary
    texts: np.ndarray
    counts: dict[str, Matrix]
    # For a stored dataset: S from Cypher, given the similarity of parent and child, and `count_all`.
    stored_pairs: Callable[[float, bool], SimilarPairs] | None = None

    @classmethod
    def of_reading(cls, reading: Reading, texts: Sequence[str], words: bool) -> Self:
        counts = concept_counts(reading)
        if words:
            for name, (at, hashes) in word_occurrences(reading).items():
                counts[name] = tally(reading.tokens.document[at], hashes, len(texts))
        return cls(reading.vocabulary, np.array(texts, object), counts)

    @classmethod
    def read(cls, extractor: Extractor, texts: Sequence[str], words: bool) -> Self:
        return cls.joined(extractor.read_each(texts, partial(cls.of_reading, words=words)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        counts = {
            name: sparse.vstack([part.counts[name] for part in parts], "csr") for name in parts[0].counts
        }
        return replace(parts[0], texts=np.concatenate([part.texts for part in parts]), counts=counts)

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self, texts=self.texts[rows], counts={name: m[rows] for name, m in self.counts.items()}
        )

    def of_types(self, counts: Matrix, types: Sequence[str]) -> Matrix:
        """The counts of concepts of these semantic types or, without any, all."""
        return keep_entries(counts, self.vocabulary.of_types(types)[counts.indices]) if types else counts

    def mentions(self, count_all: bool = False) -> Matrix:
        """The affirmed mentions or, as the first paper counts, all of them."""
        return self.counts["count"] + self.unaffirmed() if count_all else self.counts["count"]

    def similar_pairs(self, similarity: float, count_all: bool) -> SimilarPairs:
        if self.stored_pairs:
            return self.stored_pairs(similarity, count_all)
        concepts = Columns.used_in(self.mentions(count_all)).keys
        return SimilarPairs.of_hierarchy(self.vocabulary.hierarchy, concepts, similarity)

    def unaffirmed(self) -> Matrix:
        return reduce(add, (self.counts[name] for name in UNAFFIRMED))
