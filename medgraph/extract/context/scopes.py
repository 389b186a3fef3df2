"""A cue's scope is the run of words that it speaks of. These are the ways in which a cue may reach."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from medgraph._util.arrays import positions_in, spread
from medgraph.extract.context.cues import NO_CUES, ChosenCues, Cues
from medgraph.extract.context.kinds import ConceptKinds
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
ANY_DISTANCE = 1000  # as a reach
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

    @classmethod
    def exceptions(cls, first: np.ndarray, stop: np.ndarray) -> "Scopes":
        """Words that are kept free of the flag, whatever later rules say."""
        none = np.full(len(first), NO_CUE)
        return cls(first, stop, none, none)

    def holding(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair of a scope and one of the sorted words that it holds."""
        low, high = words.searchsorted(self.first), words.searchsorted(self.stop)
        return spread(low, np.maximum(high - low, 0))

    def rows_at(self, words: np.ndarray) -> np.ndarray:
        """For each of the sorted words, the last scope that holds it, or -1."""
        owners, inside = self.holding(words)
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
        kinds: ConceptKinds,
        cues: ChosenCues,
        signs: Signs,
        sections: Sections,
    ) -> None:
        self.tokens, self.mentions, self.kinds = tokens, mentions, kinds
        self.cues, self.signs, self.sections = cues, signs, sections
        self._punctuated = np.flatnonzero(tokens.gap != 0)
        self._punctuation = tokens.gap[self._punctuated]
        self._in_mention = mentions.covers(len(tokens))
        self.commas = self.words_after(COMMA)
        colons = self.words_after(COLON)
        self.colons = colons.only(~self.follows(colons.positions, START))  # less those that end a document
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

    def places_of(self, *kinds: str) -> Places:
        """Where the cues of these kinds begin."""
        return self.places(self.cues.first_words(*kinds))

    def words_after(self, punctuation: int) -> Places:
        return self.places(self._punctuated.take(np.flatnonzero(has(self._punctuation, punctuation))))

    def after_comma(self, *kinds: str) -> np.ndarray:
        """Where the cues of these kinds begin, if a comma precedes them."""
        words = self.cues.first_words(*kinds)
        return np.asarray(words[self.follows(words, COMMA)])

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
        return positions_in(self.cues.first_words(*kinds), words) >= 0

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
        return self.breaks.together_with(self.cues.first_words(*kinds))

    @cached_property
    def clause_ends(self) -> Places:
        """The words that open a new clause: "no rash | but fever", "no fever, | mild cough"."""
        turns, weak = self.after_comma("turn"), self.after_comma("weak_turn")
        ends = self.ends_at("contrast", "report", "clause").together_with(
            turns, self.signs.affirming_next.first
        )
        or_follows = self.places_of("alternative").next_from(weak) < ends.next_from(weak)
        list_goes_on = or_follows | (self.commas.count(ends.last_before(weak) + 1, weak) > 1)
        return ends.together_with(weak[~list_goes_on])

    @cached_property
    def item_ends(self) -> Places:
        """The words that open a clause, or the next item of a list."""
        return self.clause_ends.together_with(self.commas.positions, self.cues.first_words("conjunction"))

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
        long = stop - start > reach
        if not long.any():
            return scopes
        return joined([scopes.take(~long), self._within_reach(scopes.take(long), reach)])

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
        ticked = self.places(self.signs.answers_yes.stop).last_before(answers.first)
        earlier_answer = np.maximum(self.colons.last_before(answers.first) + 1, ticked)
        earlier_answer[1:] = np.maximum(earlier_answer[1:], answers.stop[:-1])
        first = np.maximum(self.breaks.last_before(answers.first), earlier_answer)
        return Scopes.of(answers, first, answers.first).take(~self.follows(answers.first, START))

    def under(self, headings: Spans, ends: np.ndarray) -> Scopes:
        """Each section, with its heading as the cue."""
        return Scopes.of(Cues.of_words(self.tokens, headings.first, headings.stop), headings.first, ends)

    def known_things(self, scopes: Scopes, kind: str) -> Scopes:
        """As exceptions, the items of the scopes from each cue of this kind on: "no bleeding from the ulcer"."""
        words = self.cues.first_words(kind)
        first = np.unique(words[scopes.holding(words)[1]])
        stop = self.item_ends.next_from(first + 1)
        stop[:-1] = np.minimum(stop[:-1], first[1:])
        return Scopes.exceptions(first, stop)

    def except_treatments(self, scopes: Scopes) -> Scopes:
        """The scopes, less the drugs, tests and procedures in them: "heparin prophylaxis" is given."""
        if not len(scopes.first):
            return scopes
        inside = self.mentions.first[scopes.holding(self.mentions.first)[1]]
        return joined([self.treatments_at(inside), scopes])

    def treatments_at(self, words: np.ndarray) -> Scopes:
        """The drugs, tests and procedures that begin at these words, as exceptions."""
        rows = positions_in(self.mentions.first, words)
        mentions = self.mentions.take(rows[rows >= 0])
        treatments = mentions.take(self.kinds.are(mentions.value, "chemical", "procedure"))
        return Scopes.exceptions(treatments.first, treatments.stop)


Rule = Callable[[Passage], Scopes]


def joined(parts: Sequence[Scopes]) -> Scopes:
    """Where several hold a word, the first decides."""
    return Scopes(*map(np.concatenate, zip(*reversed(parts), strict=True)))


def apply_rules(rules: Sequence[Rule], passage: Passage) -> Scopes:
    return joined([passage.scopes_of(rule) for rule in rules]) if len(passage.tokens) else NO_SCOPES
