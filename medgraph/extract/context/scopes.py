"""A cue's scope is the run of words that it speaks of. These are the ways in which a cue may reach."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from medgraph._util.arrays import positions_in, spread
from medgraph.extract.context.cues import NO_CUES, ChosenCues, Cues
from medgraph.extract.context.places import Places
from medgraph.extract.context.sections import Sections
from medgraph.extract.context.signs import Signs
from medgraph.extract.text.bits import has, lacks
from medgraph.extract.text.lexicon import FUNCTION_WORD, NUMBER
from medgraph.extract.text.phrases import Spans
from medgraph.extract.text.tokens import (
    BULLET,
    CLOSE,
    COLON,
    COMMA,
    ITEM,
    NEWLINE,
    OPEN,
    PARAGRAPH,
    PERIOD,
    START,
    STOP,
    Tokens,
)

NO_CUE = -1
ANY_DISTANCE = 1000
_REACH_FOR_EACH_ITEM = 2
_LONGEST_LISTED_LINE = 4  # words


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


NO_SCOPES = Scopes(*NO_CUES)


class Passage:
    """A batch of words with its mentions, cues, signs and sections: all that a rule may look at."""

    def __init__(
        self,
        tokens: Tokens,
        mentions: Spans,
        is_treatment: np.ndarray,
        cues: ChosenCues,
        signs: Signs,
        sections: Sections,
    ) -> None:
        """`is_treatment` tells for each mention whether it is a drug, a test or a procedure."""
        self.tokens, self.mentions, self.is_treatment = tokens, mentions, is_treatment
        self.cues, self.signs, self.sections = cues, signs, sections
        self._punctuated = np.flatnonzero(tokens.gap != 0)
        self._punctuation = tokens.gap[self._punctuated]
        self._in_mention = mentions.covers(len(tokens))
        self.commas = self.words_after(COMMA)
        self.colons = self.words_after(COLON)
        self.mention_starts = self.places(mentions.first)
        self._scopes: dict[Rule, Scopes] = {}

    def scopes_of(self, rule: "Rule") -> Scopes:
        """What a rule gives, worked out once even if another rule asks for it too."""
        if rule not in self._scopes:
            self._scopes[rule] = rule(self)
        return self._scopes[rule]

    # Questions about single words.

    def places(self, positions: np.ndarray) -> Places:
        return Places(positions, len(self.tokens))

    def words_after(self, punctuation: int) -> Places:
        return self.places(self._punctuated.take(np.flatnonzero(has(self._punctuation, punctuation))))

    def follows(self, words: np.ndarray, punctuation: int) -> np.ndarray:
        """Whether any of this punctuation stands straight before each word."""
        return has(self.tokens.gap.take(words, mode="clip"), punctuation)

    def has_shape(self, words: np.ndarray, shapes: int) -> np.ndarray:
        return has(self.tokens.shape.take(words, mode="clip"), shapes)

    def ends_phrase(self, cues: Cues) -> np.ndarray:
        """Whether each cue is the last of its phrase. A colon is no end, as it opens a list."""
        ends = self.follows(cues.stop, STOP | ITEM | COMMA | OPEN | CLOSE)
        return ends & (~self.follows(cues.stop, COLON) | self.follows(cues.stop, START))

    def is_followed_by(self, words: np.ndarray, *kinds: str) -> np.ndarray:
        """Whether a cue of these kinds begins at each word."""
        return positions_in(self.cues(*kinds).first, words) >= 0

    # Where a scope may end.

    @cached_property
    def breaks(self) -> Places:
        """The words that open a sentence, an item of a list or a section."""
        breaks = self.words_after(STOP | ITEM)
        at = breaks.positions[:-1]
        # A term that runs over the end of a line shows that the line was wrapped.
        wrapped = ~self.follows(at, STOP) & self._in_mention[at]
        wrapped[wrapped] = ~self.mention_starts.hold(at[wrapped])
        return breaks.only(np.append(~wrapped, True)).together_with(self.sections.headings.first)

    def ends_at(self, *kinds: str) -> Places:
        """The breaks, and the cues of these kinds."""
        return self.breaks.together_with(self.cues(*kinds).first)

    @cached_property
    def clause_ends(self) -> Places:
        """The words that open a new clause: "no rash | but fever", "no fever, | mild cough"."""
        turns, weak = (
            cues.first[self.follows(cues.first, COMMA)] for cues in map(self.cues, ("turn", "weak_turn"))
        )
        ends = self.ends_at("contrast", "report", "clause").together_with(
            turns, self.signs.affirming_next.first
        )
        list_goes_on = self.places(self.cues("alternative").first).next_from(weak) < ends.next_from(weak)
        return ends.together_with(weak[~list_goes_on])

    @cached_property
    def item_ends(self) -> Places:
        """The words that open a clause, or the next item of a list."""
        return self.clause_ends.together_with(self.commas.positions, self.cues("conjunction").first)

    @cached_property
    def _other_words(self) -> Places:
        """The words that use up a cue's reach: all but mentions, function words and numbers."""
        return self.places(
            np.flatnonzero(~self._in_mention & lacks(self.tokens.shape, FUNCTION_WORD | NUMBER))
        )

    @cached_property
    def _item_starts(self) -> Places:
        return self.words_after(COMMA | NEWLINE).together_with(self.cues("conjunction").stop)

    # The ways in which a cue reaches.

    def forward(self, cues: Cues, ends: Places, reach: int) -> Scopes:
        """From each cue to the next of `ends`, across at most `reach` other words: "no fever or cough"."""
        if cues.none:
            return NO_SCOPES
        start = cues.stop
        stop = self._end_of_clause_or_list(cues, ends)
        stop[:-1] = np.minimum(stop[:-1], start[1:])  # the next cue takes over
        stop = self._before_next_field(start, stop)
        stop = self._inside_brackets(start, stop)
        scopes = Scopes.of(cues, start, stop)
        return scopes if reach == ANY_DISTANCE else self._within_reach(scopes, reach)

    def _end_of_clause_or_list(self, cues: Cues, ends: Places) -> np.ndarray:
        """A cue with a colon reaches over the list below it: "Denies:", "- fever", "- cough"."""
        start = cues.stop
        is_sign = cues.first == cues.stop  # it stands after the break that precedes its word
        stop = ends.next_from(start + is_sign)
        opens_list = self.follows(start, COLON) & self.follows(start, NEWLINE) & ~self.follows(start, START)
        if opens_list.any():
            at, first = ends.positions, start[opens_list]
            line_end = self.words_after(NEWLINE | START).next_from(at + 1)
            short_line = self.follows(at, NEWLINE) & ~self.follows(at, PERIOD | PARAGRAPH | START)
            short_line &= (line_end - at <= _LONGEST_LISTED_LINE) & (
                self.colons.count(at + 1, line_end + 1) == 0
            )
            bullet = self.follows(at, BULLET) & ~self.follows(at, START)
            after_bullets, after_lines = (
                ends.only(~listed).next_from(first + 1) for listed in (bullet, short_line)
            )
            stop[opens_list] = np.where(self.follows(first, BULLET), after_bullets, after_lines)
        return stop

    def _before_next_field(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """A later colon belongs to another field: "no fever, | cough: yes"."""
        colon = self.colons.next_from(start + 1)
        comma = self.commas.last_before(colon)
        return np.where((colon < stop) & (comma > start), comma, stop)

    def _inside_brackets(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """A cue in brackets stays in them: "gout (no fever) | and anemia"."""
        bracket = self._brackets.next_from(start + 1)
        closes = ~self.follows(bracket, OPEN) & ~(self.follows(start, OPEN) & ~self.follows(start, CLOSE))
        return np.where(closes, np.minimum(stop, bracket), stop)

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
        if cues.none:
            return NO_SCOPES
        start = cues.stop
        term = np.minimum(self._other_words.next_from(start), self.mention_starts.next_from(start))
        parted = self.clause_ends.count(start, term + 1) + self.commas.count(start, term + 1) > 0
        mention = positions_in(self.mentions.first, term)
        stop = np.where(mention >= 0, np.append(self.mentions.stop, 0)[mention], term + 1)
        return Scopes.of(cues, term, stop).take(~parted)

    def previous_term(self, cues: Cues) -> Scopes:
        """Only the mention or word straight before each cue: "HIV negative"."""
        if cues.none:
            return NO_SCOPES
        is_sign = cues.first == cues.stop  # it stands before the break that follows its word
        cues = cues.take(~self.follows(cues.first, STOP) | is_sign)
        mention = positions_in(self.mentions.stop, cues.first)
        first = np.where(mention >= 0, np.append(self.mentions.first, 0)[mention], cues.first - 1)
        same_document = self.tokens.origins.searchsorted(
            cues.start, "right"
        ) == self.tokens.bounds.searchsorted(first, "right")
        return Scopes.of(cues, first, cues.first).take(same_document)

    def backward(self, cues: Cues, ends: Places, reach: int) -> Scopes:
        """Back from each cue to the last of `ends`, across at most `reach` other words: "gout was excluded"."""
        if cues.none:
            return NO_SCOPES
        cues = cues.take(~self.follows(cues.first, STOP))
        first = np.maximum(ends.last_before(cues.first), self._other_words.last_before(cues.first, reach))
        first[1:] = np.maximum(first[1:], cues.first[:-1])
        return Scopes.of(cues, first, cues.first)

    def question(self, answers: Cues) -> Scopes:
        """The whole question before each answer: "fever, chills: no"."""
        if answers.none:
            return NO_SCOPES
        ticked = self.signs.answers_yes.together_with(self.signs.answers_no)
        earlier_answer = np.maximum(
            self.colons.last_before(answers.first) + 1, self.places(ticked.stop).last_before(answers.first)
        )
        first = np.maximum(self.breaks.last_before(answers.first), earlier_answer)
        return Scopes.of(answers, first, answers.first).take(~self.follows(answers.first, START))

    def under(self, headings: Spans, ends: np.ndarray) -> Scopes:
        """Each section, with its heading as the cue."""
        return Scopes.of(Cues.of_words(self.tokens, headings.first, headings.stop), headings.first, ends)

    def treatments(self) -> Scopes:
        """The drugs, tests and procedures, as exceptions."""
        first = self.mentions.first[self.is_treatment]
        return Scopes(first, first + 1, first, first).as_exceptions()


Rule = Callable[[Passage], Scopes]


def joined(parts: Sequence[Scopes]) -> Scopes:
    """Where several hold a word, the first decides."""
    return Scopes(*map(np.concatenate, zip(*reversed(parts), strict=True)))


def apply_rules(rules: Sequence[Rule], passage: Passage) -> Scopes:
    return joined([passage.scopes_of(rule) for rule in rules]) if len(passage.tokens) else NO_SCOPES
