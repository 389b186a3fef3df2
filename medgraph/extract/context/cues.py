"""Finds the cues: the phrases that `data/context.toml` lists, such as "denies", "mother" and "but"."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from medgraph._util.arrays import positions_in, spread
from medgraph.extract.text.bits import lacks
from medgraph.extract.text.language import phrases
from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.text.phrases import PhraseTable, Spans, leftmost_longest
from medgraph.extract.text.tokens import DASH, Tokens


class Cues(NamedTuple):
    """Cues in text order. A sign such as "(-)" has no words: its `first` and `stop` are the next word."""

    first: np.ndarray
    stop: np.ndarray
    start: np.ndarray  # this and `end` count characters, for quoting the cue
    end: np.ndarray

    @classmethod
    def of_words(cls, tokens: Tokens, first: np.ndarray, stop: np.ndarray) -> "Cues":
        return cls(first, stop, tokens.start[first], tokens.end[stop - 1])

    @property
    def none(self) -> bool:
        return not len(self.first)

    def take(self, rows: np.ndarray) -> "Cues":
        return Cues(self.first[rows], self.stop[rows], self.start[rows], self.end[rows])

    def without(self, others: "Cues") -> "Cues":
        return self if others.none else self.take(positions_in(others.start, self.start) < 0)

    def together_with(self, others: "Cues") -> "Cues":
        if others.none:
            return self
        both = Cues(*map(np.concatenate, zip(self, others.without(self), strict=True)))
        return both.take(np.argsort(both.start, kind="stable"))


_NOWHERE = np.empty(0, np.intp)
NO_CUES = Cues(_NOWHERE, _NOWHERE, _NOWHERE, _NOWHERE)


class CueFinder:
    def __init__(self, lists: dict[str, str], lexicon: Lexicon) -> None:
        """`lists` has the phrases of each kind of cue. A phrase may be of several kinds."""
        kinds_of: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for kind, listed in lists.items():
            for phrase in phrases(listed):
                kinds_of[phrase] += (kind,)
        # Phrases of the same kinds form a group, whose number is the value of a found span.
        groups = {kinds: number for number, kinds in enumerate(dict.fromkeys(kinds_of.values()))}
        self._table = PhraseTable.of_wordings(
            {key: groups[kinds] for key, kinds in kinds_of.items()}, lexicon
        )
        self.groups_of = {kind: {groups[kinds] for kinds in groups if kind in kinds} for kind in lists}
        self.group_count = len(groups)

    def find(self, tokens: Tokens) -> Spans:
        """Every occurrence of every cue, overlapping or not."""
        return self._table.find(tokens, tokens.words.folded)

    def are(self, found: Spans, *kinds: str) -> np.ndarray:
        """Which of the spans that `find` gave are of any of these kinds."""
        chosen = np.zeros(self.group_count, bool)
        chosen[[group for kind in kinds for group in self.groups_of[kind]]] = True
        return chosen.take(found.value)

    def choose(self, tokens: Tokens, found: Spans, mentions: Spans, muted: np.ndarray) -> "ChosenCues":
        """Of cues that overlap, the longest from the left. None begins at one of the `muted` words."""
        kept = ~self._part_of_name(tokens, found, mentions) & ~self._overlaps_forward_cue(found)
        if len(muted):
            kept &= positions_in(muted, found.first) < 0
        found = found.take(np.flatnonzero(kept))
        return ChosenCues(self, tokens, found.take(leftmost_longest(found.first, found.stop)))

    def _part_of_name(self, tokens: Tokens, found: Spans, mentions: Spans) -> np.ndarray:
        """As in "migraine without aura" and "no change in bowel habit", where a term takes the cue's end.

        A cue that opens a term, as in "No cough", stays a cue.
        """
        long = mentions.take(np.flatnonzero(mentions.stop - mentions.first > 1))
        inside = long.covers(len(tokens))[found.stop - 1]
        rows = np.flatnonzero(inside)
        opens = self.are(found.take(rows), "opens_no_term") & (
            positions_in(long.first, found.first[rows]) >= 0
        )
        inside[rows[opens & lacks(tokens.gap[found.stop[rows]], DASH)]] = False
        return np.asarray(inside)

    def _overlaps_forward_cue(self, found: Spans) -> np.ndarray:
        """In "was negative for", the cue that looks ahead wins over the one that looks back."""
        ahead = found.take(np.flatnonzero(self.are(found, "negated_before", "uncertain_before")))
        ahead = ahead.take(ahead.stop - ahead.first > 1)
        _, words = spread(ahead.first + 1, ahead.stop - ahead.first - 1)
        overlaps = self.are(
            found, "negated_after", "negated_after_list", "uncertain_after", "uncertain_either_way"
        )
        overlaps[overlaps] = positions_in(np.sort(words), found.stop[overlaps]) >= 0
        return overlaps


class ChosenCues:
    """The cues of a batch, sorted by group so that a rule pays only for its own."""

    def __init__(self, finder: CueFinder, tokens: Tokens, spans: Spans) -> None:
        self._finder, self._tokens = finder, tokens
        order = np.argsort(spans.value.astype(np.uint16), kind="stable")
        self._firsts = spans.first.take(order).astype(np.int32)  # half the width sorts twice as fast
        self._length_at = np.zeros(len(tokens), np.uint8)
        self._length_at[spans.first] = spans.stop - spans.first
        self._bounds = [0, *np.bincount(spans.value, minlength=finder.group_count).cumsum().tolist()]
        self._known: dict[tuple[str, ...], Cues] = {}
        self._known_starts: dict[tuple[str, ...], np.ndarray] = {}

    def __call__(self, *kinds: str) -> Cues:
        """The cues of any of these lists in `context.toml`."""
        if kinds not in self._known:
            first = self.first_words(*kinds)
            found = (
                Cues.of_words(self._tokens, first, first + self._length_at[first]) if len(first) else NO_CUES
            )
            self._known[kinds] = found
        return self._known[kinds]

    def first_words(self, *kinds: str) -> np.ndarray:
        """Only where those cues begin, which is quicker."""
        if kinds not in self._known_starts:
            groups = set().union(*(self._finder.groups_of[kind] for kind in kinds))
            ranges = [(self._bounds[group], self._bounds[group + 1]) for group in groups]
            parts = [self._firsts[low:high] for low, high in ranges if high > low]
            self._known_starts[kinds] = np.sort(np.concatenate(parts)).astype(np.intp) if parts else _NOWHERE
        return self._known_starts[kinds]
