"""The features that are made of words."""

import numpy as np

from medgraph._util.arrays import MIX
from medgraph.classify.core.assertions import IS_AFFIRMED, key_of, salts
from medgraph.extract.mentions import Reading
from medgraph.extract.text.lexicon import FUNCTION_WORD
from medgraph.extract.text.tokens import STOP, Tokens

_AFFIX_SIZES = (4, 6)
_OPENING_REPEATS = 2

Occurrences = tuple[np.ndarray, np.ndarray]  # the word at which each feature occurs, and the feature's key


def word_occurrences(reading: Reading, assertions: np.ndarray) -> dict[str, Occurrences]:
    """For each kind of word feature. A word that is not affirmed shares no key with the plain word."""
    tokens = reading.tokens
    kept = reading.kept_words()
    plain = np.flatnonzero(kept)
    opening = plain[reading.in_opening(plain)]
    stressed = np.concatenate([plain, *[opening] * _OPENING_REPEATS])
    spelled = tokens.words.spelled.take(tokens.kind)
    salt = key_of(salts() * ~IS_AFFIRMED).take(assertions)
    words = key_of(spelled) ^ salt

    second = np.flatnonzero(kept & (tokens.gap[:-1] & STOP == 0))
    pairs = key_of(spelled[second - 1] * MIX + spelled[second])
    pairs ^= np.where(salt[second] != 0, salt[second], salt[second - 1])
    # In an explanation a pair counts for its second word, unless that is one like "of".
    credited = second - (tokens.shape[second] & FUNCTION_WORD > 0)
    # An uncertain or a historical word is affirmed, and counted apart too.
    apart = np.flatnonzero(kept & (assertions > 0) & (salt == 0))
    hedged = words[apart] ^ key_of(salts()).take(assertions[apart])
    affixed, affixes = _affixes(tokens, stressed)
    return {
        "words": (stressed, words[stressed]),
        "opening_words": (opening, words[opening]),
        "affixes": (affixed, affixes ^ salt[affixed]),
        "phrases": (np.concatenate([plain, credited, apart]), np.concatenate([words[plain], pairs, hedged])),
    }


def _affixes(tokens: Tokens, places: np.ndarray) -> Occurrences:
    example = np.empty(len(tokens.words.spelled), np.intp)
    example[tokens.kind] = np.arange(len(tokens))
    start, end = tokens.start[example], tokens.end[example]
    at, keys = [], []
    for size in _AFFIX_SIZES:
        long = places[(end - start >= size).take(tokens.kind[places])]
        for side, first_letters in enumerate((start, end - size)):
            hashes = (tokens.letters(first_letters, size) + np.uint64(side << 60)) * MIX
            at.append(long)
            keys.append(key_of(hashes).take(tokens.kind[long]))
    return np.concatenate(at), np.concatenate(keys)
