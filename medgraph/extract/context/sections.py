"""The parts of a document: a title, and the sections that headings open."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from medgraph._util.arrays import positions_in, spread
from medgraph.extract.context.cues import ChosenCues
from medgraph.extract.context.places import Places
from medgraph.extract.text.bits import has, lacks
from medgraph.extract.text.language import fold, phrases
from medgraph.extract.text.lexicon import CAPITALS, LOWER, NUMBER, Lexicon
from medgraph.extract.text.phrases import Spans, span_keys
from medgraph.extract.text.tokens import (
    BULLET,
    COLON,
    COMMA,
    ITEM,
    NEWLINE,
    PARAGRAPH,
    PERIOD,
    START,
    STOP,
    Tokens,
)

NO_SECTION = "none"
OTHER = "other"
FAMILY_HISTORY = "family_history"

_BODY_SYSTEM = "body_system"
_WITH_BODY_SYSTEMS = ("examination", "review_of_systems")
_LONGEST_HEADING = 6
_LONGEST_LISTED_HEADING = 8  # one of nothing but listed words
_LONGEST_PLAIN_HEADING = 4  # one that does not stand out by its capitals
_LONGEST_ITEM = 3
_TITLE_WORDS = range(2, 61)
_NOT_A_HEADING = -1
_WORDS = re.compile(r"\w+")


class Sections(NamedTuple):
    headings: (
        Spans  # in text order, and an empty one where a document starts. Values index `SectionRules.names`
    )
    labels: Spans  # the headings that are nothing but listed words, and so hold no finding
    family: tuple[Spans, np.ndarray]  # the headings of a family history, and where each section ends
    past: tuple[Spans, np.ndarray]  # the same for a past history


class SectionRules:
    def __init__(self, rules: dict[str, Any], lexicon: Lexicon) -> None:
        listed = rules["sections"]
        self._keywords = {name: _padded(text) for name, text in listed.items()}
        self._past = _padded(rules["past_headings"])
        self._keyword_parts = set(_WORDS.findall(" ".join(listed.values())))
        self._fillers = lexicon.language.function_words | set(rules["heading_words"].split())
        self._classify = lru_cache(maxsize=20_000)(self._section_of)
        self.names = [NO_SECTION, OTHER, *(name for name in listed if name not in (OTHER, _BODY_SYSTEM))]

    def apply(self, tokens: Tokens, mentions: Spans, cues: ChosenCues) -> Sections:
        found, whole, past = self._headings(tokens, mentions, cues)
        starts = np.flatnonzero(has(tokens.gap, START))
        following = Places(found.first, len(tokens)).together_with(starts)
        family_rows = np.flatnonzero(found.value == self.names.index(FAMILY_HISTORY))
        family, past_history = found.take(family_rows), found.take(past)
        limit = following.next_from(family.stop)
        family_end = _history_end(tokens, family, limit, cues, of_family=True)
        past_end = _history_end(
            tokens, past_history, following.next_from(past_history.stop), cues, of_family=False
        )

        unheaded = np.concatenate([starts, family_end[family_end < limit]])
        headings = Spans.joined([Spans(unheaded, unheaded, np.zeros(len(unheaded), np.intp)), found])
        headings = self._with_body_systems_placed(headings.take(np.argsort(headings.first, kind="stable")))
        return Sections(headings, found.take(whole), (family, family_end), (past_history, past_end))

    def _headings(
        self, tokens: Tokens, mentions: Spans, cues: ChosenCues
    ) -> tuple[Spans, np.ndarray, np.ndarray]:
        """The headings, which are nothing but listed words, and which open a past history."""
        first, stop, must_be_whole = _possible_headings(tokens)
        _, examples, which = np.unique(
            span_keys(tokens, tokens.words.folded, first, stop), return_index=True, return_inverse=True
        )
        texts = tokens.quote(first[examples], stop[examples])
        section, whole, past = (
            np.array([self._classify(text) for text in texts], np.intp).reshape(-1, 3)[which].T
        )
        whole, colon = whole > 0, has(tokens.gap[stop], COLON)
        capitals = has(tokens.shape[first] & tokens.shape[stop - 1], CAPITALS)
        stands_out = capitals & _has_lower_case(tokens)[tokens.bounds.searchsorted(first, "right") - 1]
        # "Asthma: no", "History of asthma: no" and "Mother: gout" are fields of a form.
        is_field = positions_in(mentions.stop, stop) >= 0
        is_field |= positions_in(cues("family_before").stop, stop) >= 0
        short = colon & lacks(tokens.shape[first], LOWER) & (stop - first <= _LONGEST_PLAIN_HEADING)
        credible = whole | (stands_out & (colon | ~is_field) | short & ~is_field) & ~must_be_whole
        section[(section == _NOT_A_HEADING) & capitals & colon & ~is_field] = self.names.index(OTHER)
        kept = credible & (section != _NOT_A_HEADING)
        return Spans(first, stop, section).take(kept), whole[kept], past[kept] > 0

    def _with_body_systems_placed(self, headings: Spans) -> Spans:
        """A "LUNGS:" continues an examination or a review of systems, and anywhere else opens an examination."""
        body = headings.value == len(self.names)
        above = headings.value[np.maximum.accumulate(np.where(body, 0, np.arange(len(body))))]
        hosts = [self.names.index(name) for name in _WITH_BODY_SYSTEMS]
        return headings._replace(value=np.where(body & ~np.isin(above, hosts), hosts[0], above))

    def _section_of(self, heading: str) -> tuple[int, bool, bool]:
        """The heading's section, whether it is nothing but listed words, and whether it speaks of the past."""
        words = _WORDS.findall(fold(heading))
        if self._keyword_parts.isdisjoint(words):
            return _NOT_A_HEADING, False, False
        padded = rest = f" {' '.join(words)} "
        named = []
        for name, keywords in self._keywords.items():
            for keyword in keywords:
                if keyword in padded:
                    rest = rest.replace(keyword, " ")
                    named.append(name)
        if not named:
            return _NOT_A_HEADING, False, False
        whole = not set(rest.split()) - self._fillers
        if (
            named[0] == FAMILY_HISTORY
            and "history" not in named
            and not (whole and words[0] not in self._fillers)
        ):
            return self.names.index(OTHER), False, False  # "Family meeting:", "To the family:"
        past = named[0] == "history" and any(marker in padded for marker in self._past)
        return len(self.names) if named[0] == _BODY_SYSTEM else self.names.index(named[0]), whole, past


def _padded(listed: str) -> list[str]:
    return [f" {phrase} " for phrase in phrases(listed)]


def _has_lower_case(tokens: Tokens) -> np.ndarray:
    """For each document, whether it is not written in capitals throughout."""
    shapes = np.bitwise_or.reduceat(np.append(tokens.shape, np.uint8(0)), tokens.bounds[:-1])
    return has(shapes, LOWER)


def _possible_headings(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Short phrases that end with a colon or fill a line, and which of them count only if all listed words."""
    marked = np.flatnonzero(has(tokens.gap, STOP | ITEM | COMMA | COLON | NEWLINE))
    first, stop = marked[:-1], marked[1:]
    before, after = tokens.gap[first], tokens.gap[stop]
    inside, opens = lacks(after, START), has(before, STOP | ITEM)
    colon = has(after, COLON) & inside
    line = opens & has(before, NEWLINE | START) & has(after, NEWLINE) & lacks(after, PERIOD | COMMA) & inside
    # Some exports turn line breaks into commas: "MEDICATIONS,1. Aspirin".
    flattened = opens & (after == COMMA)
    flattened[flattened] = has(tokens.shape[stop[flattened]], NUMBER)
    rows = np.flatnonzero(colon | line | flattened)
    first, stop, colon = first[rows], stop[rows], colon[rows]
    # A heading in capitals may follow other text with no punctuation between them.
    run = stop.copy()
    for _ in range(_LONGEST_HEADING):
        run -= (run > first) & has(tokens.shape[run - 1], CAPITALS)
    trailing = (run < stop) & (run > first) & has(tokens.shape[run - 1], LOWER) & colon
    first = np.where(trailing, run, first)
    # So may any heading after a line that looked wrapped.
    wrap = Places(tokens.wraps, len(tokens)).last_before(stop)
    after_wrap = (stop - first > _LONGEST_LISTED_HEADING) & (wrap > first) & colon
    first = np.where(after_wrap, wrap, first)
    must_be_whole = after_wrap | flattened[rows] | (stop - first > _LONGEST_HEADING)
    short = stop - first <= _LONGEST_LISTED_HEADING
    return first[short], stop[short], must_be_whole[short]


def _history_end(
    tokens: Tokens, headings: Spans, limit: np.ndarray, cues: ChosenCues, of_family: bool
) -> np.ndarray:
    """Where each family or past history ends: at the next heading, or where the note turns to other things."""
    if not len(limit):
        return limit
    size, body = len(tokens), headings.stop
    sentences = Places(np.flatnonzero(has(tokens.gap, STOP | ITEM)), size)
    within = sentences.positions.searchsorted(body + 1)
    owner, rows = spread(within, np.maximum(sentences.positions.searchsorted(limit) - within, 0))
    first, stop = sentences.positions[rows], sentences.positions[rows + 1]
    gap, heading_gap = tokens.gap[first], tokens.gap[body[owner]]

    def holding(*kinds: str) -> np.ndarray:
        return Places(cues.first_words(*kinds), size).count(first, stop) > 0

    listed = (
        has(gap, BULLET)
        | has(tokens.shape[first], NUMBER)
        | has(tokens.shape[first - 1], NUMBER) & lacks(gap, NEWLINE)
    )
    # A blank line ends it, unless one follows the heading too, as in a note that is double-spaced.
    ends = has(gap, PARAGRAPH) & lacks(heading_gap, PARAGRAPH) & ~listed
    # "Family history: gout." on one line ends with that line.
    another_item = listed | lacks(gap, PERIOD) & (stop - first <= _LONGEST_ITEM)
    ends |= has(gap, NEWLINE) & lacks(heading_gap, NEWLINE) & ~another_item
    ends |= holding("today")  # "She came in today with a cough."
    if of_family:
        # "She has a cough.", unless the pronoun may be a relative who was named before.
        relatives = Places(cues.first_words("family_before", "family_after"), size)
        ends |= (positions_in(cues.first_words("pronoun"), first) >= 0) & (
            relatives.count(body[owner], first) == 0
        )
        ends |= positions_in(cues.first_words("patient"), first) >= 0
        ends &= ~holding("family_before", "family_after") | holding("informant") & holding("today")
    end = limit.copy()
    np.minimum.at(end, owner[ends], first[ends])
    return end


def title_ends(tokens: Tokens, headings: Spans) -> np.ndarray:
    """For each document, the word after its title; its first word where the first line reads as none."""
    first, stop = tokens.bounds[:-1], tokens.bounds[1:]
    lines = Places(np.flatnonzero(has(tokens.gap, NEWLINE | START)), len(tokens))
    # A long title may look like a wrapped line that happens to end with its sentence.
    end = lines.together_with(tokens.wraps[has(tokens.gap[tokens.wraps], STOP)]).next_from(first + 1)
    size = end - first
    headed = positions_in(headings.first[headings.stop > headings.first], first) >= 0
    reads_as_title = (size >= _TITLE_WORDS.start) & (size < _TITLE_WORDS.stop) & (stop - end >= size)
    return np.where(reads_as_title & ~headed & has(tokens.gap[end], STOP), end, first)
