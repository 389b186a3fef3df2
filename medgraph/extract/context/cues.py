"""Whether a mention is negated, a relative's or uncertain, and the cue that makes it so."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from medgraph._util.arrays import positions_in, spread
from medgraph.extract.text.language import phrases
from medgraph.extract.text.lexicon import FUNCTION_WORD, LOWER, NUMBER, Lexicon
from medgraph.extract.text.phrases import PhraseTable, Spans, leftmost_longest
from medgraph.extract.text.tokens import (
    BREAK,
    BULLET,
    CLOSE,
    COLON,
    COMMA,
    DASH,
    ITEM,
    OPEN,
    PERIOD,
    QUESTION,
    START,
    STOP,
    Tokens,
)

# How many words that are neither mentions, function words nor items of a list a cue reaches over.
_REACH_FORWARD, _REACH_BACK, _REACH_OF_RELATIVE = 5, 2, 12


class Context(NamedTuple):
    """For each mention, the row in `cues` of what marks it, or -1."""

    cues: Spans
    negated: np.ndarray
    family: np.ndarray
    uncertain: np.ndarray


class ContextRules:
    def __init__(self, lexicon: Lexicon) -> None:
        lists = lexicon.language.rules["cues"]
        self._bits = {name: 1 << position for position, name in enumerate(lists)}
        self._ahead, self._behind = (
            sum(bit for name, bit in self._bits.items() if side in name) for side in ("_before", "_after")
        )
        kinds: dict[str, int] = defaultdict(int)
        for name, listed in lists.items():
            for phrase in phrases(listed):
                kinds[phrase] |= self._bits[name]
        self._table = PhraseTable.of_wordings(kinds, lexicon)

    def apply(self, tokens: Tokens, mentions: Spans) -> Context:
        found = self._table.find(tokens, tokens.words.folded)
        # A cue inside a longer term is part of a name: "migraine without aura".
        in_term = mentions.take(np.flatnonzero(mentions.stop - mentions.first > 1)).covers(len(tokens))
        found = found.take(np.flatnonzero(~(in_term[found.first] & in_term[found.stop - 1])))
        # In "was negative for", the cue that looks ahead wins over the one that it overlaps.
        ahead = found.take(np.flatnonzero((found.value & self._ahead > 0) & (found.stop - found.first > 1)))
        joints = np.sort(np.concatenate([ahead.first + 1, ahead.stop - 1]))
        found = found.take(
            np.flatnonzero((found.value & self._behind == 0) | (positions_in(joints, found.stop) < 0))
        )
        cues = found.take(leftmost_longest(found.first, found.stop))
        scopes = _Scopes(tokens, mentions, cues, self._bits)
        return Context(cues, scopes.negated(), scopes.family(), scopes.uncertain())


def _between(places: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """How many of the sorted places lie from each start up to, and without, each stop."""
    return np.searchsorted(places, stop) - np.searchsorted(places, start)


def _next(places: np.ndarray, start: np.ndarray) -> np.ndarray:
    return np.asarray(places[np.searchsorted(places, start)])


def _first_found(*choices: np.ndarray) -> np.ndarray:
    chosen = choices[0]
    for other in choices[1:]:
        chosen = np.where(chosen >= 0, chosen, other)
    return chosen


class _Scopes:
    """Each cue's scope is a run of words; the mentions that begin in it are marked."""

    def __init__(self, tokens: Tokens, mentions: Spans, cues: Spans, bits: dict[str, int]) -> None:
        self.tokens, self.mentions, self.cues, self.bits = tokens, mentions, cues, bits
        gap = tokens.gap
        marked = np.flatnonzero(gap > 0)
        marks = gap[marked]
        self.commas = marked[marks & COMMA > 0]
        self.breaks = marked[marks & (STOP | ITEM) > 0]
        self.bullets = marked[marks & BULLET > 0]
        self.colons = marked[marks & COLON > 0]
        self.closings = marked[marks & (CLOSE | OPEN) > 0]
        self.conjunctions = cues.first[self.are("conjunction")]
        self.fillers = np.flatnonzero(
            ~mentions.covers(len(tokens)) & (tokens.shape & (FUNCTION_WORD | NUMBER) == 0)
        )
        turns = self.are("turn") & (gap[cues.first] & COMMA > 0)
        self.clause_ends = self.ends(self.are("contrast", "clause") | turns)

    def are(self, *kinds: str) -> np.ndarray:
        return self.cues.value & sum(self.bits[kind] for kind in kinds) > 0

    def ends(self, terminators: np.ndarray) -> np.ndarray:
        """The words before which a scope ends."""
        return np.sort(np.concatenate([self.breaks, self.cues.first[terminators]]))

    def negated(self) -> np.ndarray:
        answers, verdicts = self._answers_and_verdicts()
        objects = self.are("negated_object")
        after = self.cues.stop[objects]
        objects[objects] = (self.tokens.gap[after] == 0) & (positions_in(self.mentions.first, after) >= 0)
        opening = (self.are("negated_before") | objects) & ~answers & ~verdicts
        negated = _first_found(
            self.forward(opening, self.clause_ends, _REACH_FORWARD),
            self.next_mention(self.are("negated_near")),
            self.field(answers),
            self.backward(verdicts, 0),
            self.backward(self.are("negated_after") & ~objects, _REACH_BACK),
            self.backward(self.are("negated_after_list") & ~objects, _REACH_BACK, lists=True),
        )
        self._deny_repeated_fields(negated)
        # "No fever, cough present" affirms its last item.
        affirmed = positions_in(self.mentions.stop, self.cues.first[self.are("affirmed")])
        affirmed = affirmed[affirmed >= 0]
        negated[affirmed[self.tokens.gap[self.mentions.first[affirmed]] & COMMA > 0]] = -1
        return negated

    def _answers_and_verdicts(self) -> tuple[np.ndarray, np.ndarray]:
        """The cues that answer a question ("Asthma: no"), and those that judge a mention ("HIV negative")."""
        tokens, answers = self.tokens, self.are("negated_answer", "negated_verdict")
        rows = np.flatnonzero(answers)
        first, stop, _ = self.cues.take(rows)
        before, after, following = tokens.gap[first], tokens.gap[stop], tokens.shape.take(stop, mode="clip")
        # "Asthma: no Gout: yes" has its next field on the same line.
        colon = np.append(self.colons, len(tokens) + 4)[np.searchsorted(self.colons, stop, "right")]
        next_field = (
            (following & LOWER == 0) & (colon <= stop + 3) & (_between(self.breaks, stop, colon) == 0)
        )
        final = (after & (BREAK ^ COLON) > 0) | next_field
        answers[rows] = final & (before & (COLON | QUESTION) > 0) & (before & START == 0)

        looks_ahead, verdicts = self.are("negated_before")[rows], self.are("negated_verdict")
        hyphenated = (before & (DASH | COLON) == DASH) & ~looks_ahead
        numbered = (after & PERIOD > 0) & (following & NUMBER > 0) & looks_ahead  # "Tylenol No. 3"
        verdicts[rows] &= (final | hyphenated) & ~numbered & (before & (STOP | COMMA) == 0)
        return answers, verdicts

    def _deny_repeated_fields(self, negated: np.ndarray) -> None:
        """In "Allergies: no known allergies", the cue denies the heading too."""
        tokens, stop = self.tokens, self.mentions.stop
        fields = np.flatnonzero(negated[1:] >= 0)
        cue = self.cues.first[negated[fields + 1]]
        own, repeated = (tokens.words.general[tokens.kind[stop[rows] - 1]] for rows in (fields, fields + 1))
        fields = fields[
            (cue == stop[fields]) & (tokens.gap[cue] & (COLON | START) == COLON) & (own == repeated)
        ]
        negated[fields] = negated[fields + 1]

    def family(self) -> np.ndarray:
        cues = self.cues
        informant = positions_in(cues.stop[self.are("informant")], cues.first) >= 0
        ends = self.ends(self.are("contrast", "subject"))
        gap = self.tokens.gap
        bracketed = (gap[cues.first] & OPEN > 0) & (gap[cues.stop] & (CLOSE | COMMA) > 0)  # "gout (father)"
        return _first_found(
            self.backward(self.are("family_before") & bracketed, 0),
            self.forward(self.are("family_before") & ~informant, ends, _REACH_OF_RELATIVE),
            self.backward(self.are("family_after"), _REACH_BACK, lists=True),
        )

    def uncertain(self) -> np.ndarray:
        final = self.tokens.gap[self.cues.stop] & (BREAK ^ COLON) > 0
        return _first_found(
            self.backward(self.are("uncertain_verdict") & final, 0),
            self.forward(self.are("uncertain_before"), self.clause_ends, _REACH_BACK),
            self.backward(self.are("uncertain_after"), _REACH_BACK),
        )

    def _in_scopes(
        self, rows: np.ndarray, start: np.ndarray, stop: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mentions that begin in the scopes, each with its cue. The scopes must not overlap."""
        low, high = (np.searchsorted(self.mentions.first, bound) for bound in (start, stop))
        owners, inside = spread(low, np.maximum(high - low, 0))
        return rows[owners], inside

    def _marks(self, rows: np.ndarray, inside: np.ndarray) -> np.ndarray:
        marks = np.full(len(self.mentions.first), -1)
        marks[inside] = rows
        return marks

    def forward(self, chosen: np.ndarray, ends: np.ndarray, reach: int) -> np.ndarray:
        rows = np.flatnonzero(chosen)
        start = self.cues.stop[rows]
        # A colon straight after a cue opens its list ("Denies: fever"), and a later one is another field.
        colon = np.append(self.colons, len(self.tokens))[np.searchsorted(self.colons, start, "right")]
        unbulleted = ends[self.tokens.gap[ends] & BULLET == 0]
        bulleted = self.tokens.gap[start] & (COLON | BULLET) == COLON | BULLET
        stop = np.where(bulleted, _next(unbulleted, start), _next(ends, start))
        stop = np.minimum(stop, np.append(start[1:], len(self.tokens))[: len(rows)])
        field = colon < stop
        last_comma = np.append(0, self.commas)[np.searchsorted(self.commas, colon)]
        stop = np.where(field & (last_comma > start), last_comma, stop)
        # A cue in brackets stays in them.
        bracket = np.append(self.closings, len(self.tokens))[np.searchsorted(self.closings, start)]
        stop = np.where(self.tokens.gap[bracket] & OPEN == 0, np.minimum(stop, bracket), stop)
        rows, inside = self._in_scopes(rows, start, stop)
        span = self.cues.stop[rows], self.mentions.first[inside]
        items = _between(self.commas, span[0] + 1, span[1] + 1) + _between(self.conjunctions, *span)
        items += _between(self.bullets, *span)
        near = _between(self.fillers, *span) <= reach + 2 * items
        return self._marks(rows[near], inside[near])

    def next_mention(self, chosen: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(chosen)
        start = self.cues.stop[rows]
        following = np.append(self.mentions.first, len(self.tokens))[
            np.searchsorted(self.mentions.first, start)
        ]
        near = (
            _between(self.fillers, start, following) + _between(self.clause_ends, start, following + 1) == 0
        )
        near &= _between(self.commas, start, following + 1) == 0
        return self._marks(*self._in_scopes(rows[near], following[near], following[near] + 1))

    def field(self, chosen: np.ndarray) -> np.ndarray:
        """The mentions of the question that each chosen cue answers."""
        rows = np.flatnonzero(chosen)
        stop = self.cues.first[rows]
        earlier_answer = np.append(0, self.colons + 1)[np.searchsorted(self.colons, stop)]
        start = np.maximum(self.breaks[np.searchsorted(self.breaks, stop) - 1], earlier_answer)
        return self._marks(*self._in_scopes(rows, start, stop))

    def backward(self, chosen: np.ndarray, reach: int, lists: bool = False) -> np.ndarray:
        rows = np.flatnonzero(chosen & (self.tokens.gap[self.cues.first] & STOP == 0))
        stop = self.cues.first[rows]
        ends = (
            self.clause_ends
            if lists
            else np.sort(np.concatenate([self.clause_ends, self.commas, self.conjunctions]))
        )
        start = np.maximum(ends[np.searchsorted(ends, stop) - 1], np.append(0, stop[:-1])[: len(rows)])
        rows, inside = self._in_scopes(rows, start, stop)
        span = self.mentions.stop[inside], self.cues.first[rows]
        near = _between(self.fillers, *span) <= reach if reach else span[0] == span[1]
        return self._marks(rows[near], inside[near])
