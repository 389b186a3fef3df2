"""Whether a text's case and punctuation bear out a term that everyday words could imitate.

Each rule is one function that says which occurrences are false. To add one, write it and list it in `_RULES`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from medgraph.extract.text.bits import has, lacks
from medgraph.extract.text.lexicon import CAPITALS, ENGLISH, FREQUENT, FUNCTION_WORD, LOWER, NUMBER, TITLE
from medgraph.extract.text.tokens import BREAK, STOP, Tokens
from medgraph.extract.vocabulary import terms

_SHORT = 4  # letters


@dataclass(frozen=True)
class Occurrences:
    """Places where the words of a term stand in a text."""

    tokens: Tokens
    first: np.ndarray
    stop: np.ndarray
    traits: np.ndarray  # of the term
    exact: np.ndarray  # the same words, but for number and spelling

    @cached_property
    def first_word(self) -> np.ndarray:
        return self.tokens.shape.take(self.first)

    @cached_property
    def last_word(self) -> np.ndarray:
        return self.tokens.shape.take(self.stop - 1)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """The shapes of the words on either side, within the sentence."""
        gap, shape = self.tokens.gap, self.tokens.shape
        before = np.where(has(gap[self.first], STOP), NUMBER, shape.take(self.first - 1, mode="clip"))
        after = np.where(has(gap[self.stop], STOP), NUMBER, shape.take(self.stop, mode="clip"))
        return np.asarray(before | after)

    @cached_property
    def letters(self) -> np.ndarray:
        return np.asarray(self.tokens.end[self.stop - 1] - self.tokens.start[self.first])

    @cached_property
    def one_word(self) -> np.ndarray:
        return np.asarray(self.stop - self.first == 1)

    @cached_property
    def ends_phrase(self) -> np.ndarray:
        return has(self.tokens.gap[self.stop], BREAK)

    @cached_property
    def standing(self) -> np.ndarray:
        return np.asarray(self.traits & terms.STANDING)

    @cached_property
    def minor(self) -> np.ndarray:
        """Terms of rare records."""
        return np.asarray(self.standing <= terms.MINOR_NAME)

    @cached_property
    def acronym(self) -> np.ndarray:
        return has(self.traits, terms.ACRONYM)


def credible(
    tokens: Tokens, first: np.ndarray, stop: np.ndarray, traits: np.ndarray, exact: np.ndarray
) -> np.ndarray:
    """Which occurrences no rule refutes."""
    # Most occurrences are plain words for a plain term, which no rule concerns.
    marked = (traits > terms.STANDING) | (traits <= terms.SHORTENED)
    rows = np.flatnonzero(marked | has(tokens.shape.take(first), CAPITALS | FUNCTION_WORD))
    found = Occurrences(tokens, first[rows], stop[rows], traits[rows], exact[rows])
    result = np.ones(len(first), bool)
    result[rows] = ~np.logical_or.reduce([rule(found) for rule in _RULES])
    return result


def _word_for_acronym(found: Occurrences) -> np.ndarray:
    """The text "Hearing aids" and "ALL OF THEM" hold no acronym. "copd" is one, as it spells no word."""
    word = found.first_word
    shouted = lacks(found.neighbours, LOWER | TITLE) & has(found.neighbours, CAPITALS)
    everyday = has(word, FUNCTION_WORD) | (has(word, FREQUENT) & (found.letters > 2))
    in_capitals = lacks(word, LOWER | TITLE) & ~(found.one_word & shouted & everyday)
    unmistakable = (found.letters > 2) & lacks(word, ENGLISH | FUNCTION_WORD) & ~found.minor
    return np.asarray(found.acronym & ~(found.exact & (in_capitals | unmistakable)))


def _acronym_of_rare_record(found: Occurrences) -> np.ndarray:
    """The text "PA view" names no rare substance that was once called PA."""
    return np.asarray(found.acronym & found.minor & (found.letters <= _SHORT))


def _acronym_for_word(found: Occurrences) -> np.ndarray:
    """Three capitals amid lower case are an acronym, not the word that they spell: "RUE" is no herb."""
    capitals = has(found.first_word, CAPITALS) & lacks(found.first_word, FREQUENT)
    stands_out = found.one_word & (found.letters <= 3) & capitals & has(found.neighbours, LOWER)
    return np.asarray(stands_out & ~found.acronym & (found.standing < terms.LISTED_ALTERNATIVE))


def _function_word(found: Occurrences) -> np.ndarray:
    """The text "Will" is no singular of "Wills"."""
    alone = found.one_word & has(found.first_word, FUNCTION_WORD)
    return np.asarray(alone & ~found.acronym & (found.standing < terms.CURATED))


def _article_for_first_letter(found: Occurrences) -> np.ndarray:
    """The text "A fiber was seen" holds no "A Fibers"."""
    letter = has(found.first_word, CAPITALS) & lacks(found.tokens.gap[found.first], STOP)
    return np.asarray(has(found.traits, terms.CAPITAL_FIRST) & ~letter)


def _article_for_last_letter(found: Occurrences) -> np.ndarray:
    """The text "Takes a vitamin a day" holds no "Vitamin A"."""
    letter = has(found.last_word, CAPITALS) | found.ends_phrase
    return np.asarray(has(found.traits, terms.CAPITAL_LAST) & ~letter)


def _unit_for_symbol(found: Occurrences) -> np.ndarray:
    """The text "5 mg" holds no "Mg", and "In time" no "In"."""
    symbol = has(found.first_word, TITLE) & lacks(found.first_word, FUNCTION_WORD)
    return np.asarray(has(found.traits, terms.SYMBOL) & ~symbol)


def _list_for_inverted_term(found: Occurrences) -> np.ndarray:
    """The text "Hypertension, pulmonary embolism" holds no "Hypertension, Pulmonary"."""
    return np.asarray(
        has(found.traits, terms.INVERTED) & ~found.ends_phrase & (found.standing < terms.CURATED)
    )


def _word_for_trade_name(found: Occurrences) -> np.ndarray:
    """A rare record's trade name or code that is also a word or very short: "Today", "Pab"."""
    english = has(found.first_word, ENGLISH) & (found.standing < terms.MINOR_NAME)
    word_like = english | has(found.first_word, FREQUENT) | (found.letters <= _SHORT)
    return np.asarray(found.minor & found.one_word & (word_like | ~found.exact))


def _phrase_for_trade_name(found: Occurrences) -> np.ndarray:
    """A rare record's trade name of two everyday words: "Pain-Free"."""
    everyday = has(found.first_word, FREQUENT) & has(found.last_word, FREQUENT)
    return np.asarray(found.minor & (found.stop - found.first == 2) & everyday)


def _lookalike_of_shortened_name(found: Occurrences) -> np.ndarray:
    """The text "i.e. pneumonia" holds no "E. pneumoniae"."""
    return np.asarray((found.standing == terms.SHORTENED) & ~found.exact)


_RULES = (
    _word_for_acronym,
    _acronym_of_rare_record,
    _acronym_for_word,
    _function_word,
    _article_for_first_letter,
    _article_for_last_letter,
    _unit_for_symbol,
    _list_for_inverted_term,
    _word_for_trade_name,
    _phrase_for_trade_name,
    _lookalike_of_shortened_name,
)
