"""Documents sentence by sentence, for the labels that one sentence decides."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from medgraph._util.arrays import MIX, hash_strings, spread
from medgraph.classify.core.assertions import ASSERTIONS, beside_concepts, key_of
from medgraph.extract.mentions import Reading
from medgraph.extract.text.lexicon import FUNCTION_WORD
from medgraph.extract.text.tokens import Tokens
from medgraph.graphs.matrices import Matrix, tally

# Written backwards, so that the search starts at each word's end. At least four letters stay.
_ENDINGS = """ations ation ating ated ates ate ments ment ically ical ally ies ied ing ions ion ives ive ous ity
    ial als al ics ic ary ar ed es is us um ia ae ly s e a i y o"""
_LONGEST_STEM = 8  # letters
_ENDING = re.compile(
    "\n(?:" + "|".join(end[::-1] for end in sorted(_ENDINGS.split(), key=len)[::-1]) + r")(?=\w{4})"
)


@dataclass(frozen=True)
class Passages:
    """A passage is the words of one sentence that share an assertion."""

    bounds: np.ndarray  # each document's first passage, and then the count of passages
    assertion: np.ndarray  # in ASSERTIONS
    sentence: np.ndarray  # counted from 0 in each document
    keys: Matrix  # passages by concepts, words and stems

    @classmethod
    def of_reading(cls, reading: Reading, assertions: np.ndarray) -> Self:
        tokens, mentions = reading.tokens, reading.mentions
        numbers, passage = passage_of_words(reading, assertions)
        sentence, assertion = np.divmod(numbers, len(ASSERTIONS))
        first_sentences = np.append(reading.sentence, len(tokens))[tokens.bounds]
        bounds = np.searchsorted(sentence, first_sentences)
        at = np.flatnonzero(reading.kept_words() & is_content_word(tokens))
        keys = [mentions.value, word_keys(tokens)[at], stem_keys(tokens)[at]]
        places = np.concatenate([mentions.first, at, at])
        sentence = sentence - np.repeat(first_sentences[:-1], np.diff(bounds))
        held = tally(passage[places], np.concatenate(keys), len(numbers))
        return cls(bounds, assertion.astype(np.int8), sentence.astype(np.int32), held.astype(bool))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        sizes = np.concatenate([[0], *(np.diff(part.bounds) for part in parts)])
        return cls(
            sizes.cumsum(),
            np.concatenate([part.assertion for part in parts]),
            np.concatenate([part.sentence for part in parts]),
            sparse.vstack([part.keys for part in parts], "csr"),
        )

    def take(self, documents: np.ndarray) -> Self:
        sizes = np.diff(self.bounds)[documents]
        _, rows = spread(self.bounds[documents], sizes)
        return type(self)(
            np.append(0, sizes.cumsum()), self.assertion[rows], self.sentence[rows], self.keys[rows]
        )

    @property
    def document(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))


def passage_of_words(reading: Reading, assertions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each passage's sentence and assertion as one number, and each word's passage."""
    numbers = reading.sentence * len(ASSERTIONS) + assertions
    used = np.bincount(numbers) > 0
    return np.flatnonzero(used), (used.cumsum() - 1)[numbers]


def is_content_word(tokens: Tokens) -> np.ndarray:
    return np.asarray(tokens.shape & FUNCTION_WORD == 0)


def word_keys(tokens: Tokens) -> np.ndarray:
    """One key for the words that the extractor takes for one, such as "renal" and "kidney"."""
    return beside_concepts(key_of(tokens.words.general)).take(tokens.kind)


def stem_keys(tokens: Tokens) -> np.ndarray:
    """One key for the words that differ only in their ending, such as "enlarged" and "enlargement"."""
    example = np.empty(len(tokens.words.spelled), np.intp)
    example[tokens.kind] = np.arange(len(tokens))
    backwards = "\n".join([*tokens.quote(example, example + 1), ""]).lower()[::-1]
    stems = _ENDING.sub("\n", backwards).split("\n")[:0:-1]
    return beside_concepts(key_of(hash_strings([stem[-_LONGEST_STEM:] for stem in stems]) * MIX)).take(
        tokens.kind
    )
