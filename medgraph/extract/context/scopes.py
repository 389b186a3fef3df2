"""A cue's scope is the run of words that it speaks of. These are the ways in which a cue may reach."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from medgraph._util.arrays import positions_in, spread
from medgraph.extract.context.cues import CueFinder, Cues
from medgraph.extract.text.lexicon import FUNCTION_WORD, NUMBER
from medgraph.extract.text.phrases import Spans
from medgraph.extract.text.tokens import (
    BULLET,
    CLOSE,
    COLON,
    COMMA,
    ITEM,
    OPEN,
    STOP,
    Tokens,
)

NO_CUE = -1
_REACH_FOR_EACH_ITEM = 2


class Places:
    """Positions of words, in order, such as of all the words that follow a comma."""

    def __init__(self, positions: np.ndarray, size: int) -> None:
        self.positions, self._size = positions, size
        self._fenced = np.concatenate([[-1], positions, [size]])

    def together_with(self, *others: np.ndarray) -> "Places":
        return Places(np.sort(np.concatenate([self.positions, *others]), kind="stable"), self._size)

    def next_from(self, start: np.ndarray, skip: int | np.ndarray = 0) -> np.ndarray:
        """The first place at or after each start, or the end of the batch."""
        return np.asarray(self._fenced.take(self.positions.searchsorted(start) + 1 + skip, mode="clip"))

    def last_before(self, stop: np.ndarray, skip: int = 0) -> np.ndarray:
        """The last place before each stop, or -1."""
        return np.asarray(self._fenced.take(self.positions.searchsorted(stop) - skip, mode="clip"))

    def count(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """How many places lie from each start up to, and without, each stop."""
        return np.asarray(self.positions.searchsorted(stop) - self.positions.searchsorted(start))


class Scopes(NamedTuple):
    """Runs of words, from `first` up to and without `stop`, each with the characters of its cue."""

    first: np.ndarray
    stop: np.ndarray
    cue_start: np.ndarray
    cue_end: np.ndarray

    @classmethod
    def of(cls, cues: Cues, first: np.ndarray, stop: np.ndarray) -> "Scopes":
        return cls(first, stop, cues.start, cues.end)

    def take(self, rows: np.ndarray) -> "Scopes":
        return Scopes(*(column[rows] for column in self))

    def as_exceptions(self) -> "Scopes":
        """The same words, kept free of the flag whatever later rules say."""
        return self._replace(cue_start=np.full(len(self.first), NO_CUE))

    def rows_at(self, words: np.ndarray) -> np.ndarray:
        """For each of the sorted words, the last scope that holds it, or -1."""
        low, high = words.searchsorted(self.first), words.searchsorted(self.stop)
        owners, inside = spread(low, np.maximum(high - low, 0))
        rows = np.full(len(words), -1)
        rows[inside] = owners
        return rows

    def flagged(self, rows: np.ndarray) -> np.ndarray:
        """Which of the results of `rows_at` give the flag."""
        return np.asarray(np.append(self.cue_start, NO_CUE)[rows] != NO_CUE)

    def flagged_words(self, size: int) -> np.ndarray:
        owners, words = spread(self.first, np.maximum(np.minimum(self.stop, size) - self.first, 0))
        flagged = np.zeros(size, bool)
        flagged[words] = (self.cue_start != NO_CUE)[owners]
        return flagged


class Passage:
    """A batch of words with its mentions, cues and headings: all that a rule may look at."""

    def __init__(
        self, tokens: Tokens, mentions: Spans, finder: CueFinder, headings: Spans, section_names: list[str]
    ) -> None:
        self.tokens, self.mentions = tokens, mentions
        self._headings, self._section_names = headings, section_names
        self._finder, self._found = finder, finder.find(tokens, mentions)
        self._punctuated = np.flatnonzero(tokens.gap)
        self._punctuation = tokens.gap[self._punctuated]
        self.commas = self.words_after(COMMA)
        self.colons = self.words_after(COLON)
        self.breaks = self.words_after(STOP | ITEM)
        self.conjunctions = self.cues("conjunction").first

    def cues(self, *kinds: str) -> Cues:
        """The cues of any of these lists in `context.toml`."""
        found = self._found.take(np.flatnonzero(self._finder.are(self._found, *kinds)))
        return Cues.of_words(self.tokens, found.first, found.stop)

    def places(self, positions: np.ndarray) -> Places:
        return Places(positions, len(self.tokens))

    def words_after(self, punctuation: int) -> Places:
        return self.places(self._punctuated[self._punctuation & punctuation > 0])

    def follows(self, words: np.ndarray, punctuation: int) -> np.ndarray:
        """Whether any of this punctuation stands straight before each word."""
        return np.asarray(self.tokens.gap[words] & punctuation > 0)

    def has_shape(self, words: np.ndarray, shapes: int) -> np.ndarray:
        return np.asarray(self.tokens.shape.take(words, mode="clip") & shapes > 0)

    def ends_phrase(self, cues: Cues) -> np.ndarray:
        """Whether each cue is the last of its phrase. A colon is no end, as it opens a list."""
        return self.follows(cues.stop, STOP | ITEM | COMMA | OPEN | CLOSE)

    def begins_mention(self, words: np.ndarray) -> np.ndarray:
        return positions_in(self.mentions.first, words) >= 0

    @cached_property
    def clause_ends(self) -> Places:
        """The words that open a new clause: "no rash | but fever", "no fever, | mild cough"."""
        turns = self.cues("turn").first
        return self.breaks.together_with(
            self.cues("contrast", "clause").first, turns[self.follows(turns, COMMA)]
        )

    @cached_property
    def _other_words(self) -> Places:
        """The words that use up a cue's reach: all but mentions, function words and numbers."""
        free = ~self.mentions.covers(len(self.tokens))
        return self.places(np.flatnonzero(free & (self.tokens.shape & (FUNCTION_WORD | NUMBER) == 0)))

    @cached_property
    def _item_starts(self) -> Places:
        return self.commas.together_with(self.conjunctions + 1, self.words_after(BULLET).positions + 1)

    def forward(self, cues: Cues, ends: Places, reach: int) -> Scopes:
        """From each cue to the next of `ends`, across at most `reach` other words: "no fever or cough"."""
        start = cues.stop
        stop = self._end_of_clause_or_bullets(start, ends)
        stop[:-1] = np.minimum(stop[:-1], start[1:])  # the next cue takes over
        stop = self._before_next_field(start, stop)
        stop = self._inside_brackets(start, stop)
        return self._within_reach(Scopes.of(cues, start, stop), reach)

    def _end_of_clause_or_bullets(self, start: np.ndarray, ends: Places) -> np.ndarray:
        """A cue with a colon reaches over all the bullets below it: "Denies:", "- fever", "- cough"."""
        stop = ends.next_from(start)
        bulleted = self.follows(start, COLON) & self.follows(start, BULLET)
        if bulleted.any():
            unbulleted = self.places(ends.positions[~self.follows(ends.positions, BULLET)])
            stop[bulleted] = unbulleted.next_from(start[bulleted])
        return stop

    def _before_next_field(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """A later colon belongs to another field: "no fever, | cough: yes"."""
        colon = self.colons.next_from(start + 1)
        comma = self.commas.last_before(colon)
        return np.where((colon < stop) & (comma > start), comma, stop)

    def _inside_brackets(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """A cue in brackets stays in them: "gout (no fever) | and anemia"."""
        bracket = self._brackets.next_from(start)
        return np.where(self.follows(bracket, OPEN), stop, np.minimum(stop, bracket))

    @cached_property
    def _brackets(self) -> Places:
        return self.words_after(OPEN | CLOSE)

    def _within_reach(self, scopes: Scopes, reach: int) -> Scopes:
        """Each item of a list lets the cue reach a little further, so each item has a scope of its own."""
        later_items = np.maximum(self._item_starts.count(scopes.first + 1, scopes.stop), 0)
        rows, item = spread(np.zeros_like(later_items), later_items + 1)
        scopes = scopes.take(rows)
        first = np.where(item > 0, self._item_starts.next_from(scopes.first + 1, item - 1), scopes.first)
        next_item = self._item_starts.next_from(scopes.first + 1, item)
        too_far = self._other_words.next_from(scopes.first, reach + _REACH_FOR_EACH_ITEM * item)
        return scopes._replace(first=first, stop=np.minimum(scopes.stop, np.minimum(next_item, too_far + 1)))

    def next_term(self, cues: Cues) -> Scopes:
        """Only the mention or word after each cue, across function words: "not in pain"."""
        start = cues.stop
        term = np.minimum(
            self._other_words.next_from(start), self.places(self.mentions.first).next_from(start)
        )
        parted = self.clause_ends.count(start, term + 1) + self.commas.count(start, term + 1) > 0
        return Scopes.of(cues, term, term + 1).take(~parted)

    def previous_term(self, cues: Cues) -> Scopes:
        """Only the mention or word straight before each cue: "HIV negative"."""
        cues = cues.take(~self.follows(cues.first, STOP))
        mention = positions_in(self.mentions.stop, cues.first)
        first = np.where(mention >= 0, np.append(self.mentions.first, 0)[mention], cues.first - 1)
        return Scopes.of(cues, first, cues.first).take(self._item_ends.count(first + 1, cues.first) == 0)

    @cached_property
    def _item_ends(self) -> Places:
        return self.clause_ends.together_with(self.commas.positions, self.conjunctions)

    def backward(self, cues: Cues, reach: int, over_list: bool = False) -> Scopes:
        """Back from each cue to the start of its item or, `over_list`, of its clause: "sepsis was excluded"."""
        cues = cues.take(~self.follows(cues.first, STOP))
        ends = self.clause_ends if over_list else self._item_ends
        first = np.maximum(ends.last_before(cues.first), self._other_words.last_before(cues.first, reach))
        first[1:] = np.maximum(first[1:], cues.first[:-1])
        return Scopes.of(cues, first, cues.first)

    def question(self, answers: Cues) -> Scopes:
        """The whole question before each answer: "fever, chills: no"."""
        earlier_answer = self.colons.last_before(answers.first) + 1
        first = np.maximum(self.breaks.last_before(answers.first), earlier_answer)
        return Scopes.of(answers, first, answers.first)

    def section(self, name: str) -> Scopes:
        """Each section of this name, with its heading as the cue."""
        headings = self._headings
        rows = np.flatnonzero(headings.value == self._section_names.index(name))
        cues = Cues.of_words(self.tokens, headings.first[rows], headings.stop[rows])
        return Scopes.of(cues, cues.first, np.append(headings.first, len(self.tokens))[rows + 1])


Rule = Callable[[Passage], Scopes]


def apply_rules(rules: Sequence[Rule], passage: Passage) -> Scopes:
    """The scopes of all the rules. Where several hold a word, the first rule decides."""
    return Scopes(*map(np.concatenate, zip(*(rule(passage) for rule in reversed(rules)), strict=True)))
