"""Finds the cues: the phrases that `data/context.toml` lists, such as "denies", "mother" and "but"."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from medgraph._util.arrays import positions_in
from medgraph.extract.text.language import phrases
from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.text.phrases import PhraseTable, Spans, leftmost_longest
from medgraph.extract.text.tokens import Tokens


class Cues(NamedTuple):
    """Cues in text order. A sign such as "(-)" has no words: its `first` and `stop` are the next word."""

    first: np.ndarray
    stop: np.ndarray
    start: np.ndarray  # this and `end` count characters, for quoting the cue
    end: np.ndarray

    @classmethod
    def of_words(cls, tokens: Tokens, first: np.ndarray, stop: np.ndarray) -> "Cues":
        return cls(first, stop, tokens.start[first], tokens.end[stop - 1])

    def take(self, rows: np.ndarray) -> "Cues":
        return Cues(self.first[rows], self.stop[rows], self.start[rows], self.end[rows])

    def without(self, others: "Cues") -> "Cues":
        return self.take(positions_in(others.start, self.start) < 0)

    def together_with(self, others: "Cues") -> "Cues":
        both = Cues(*map(np.concatenate, zip(self, others.without(self), strict=True)))
        return both.take(np.argsort(both.start, kind="stable"))


class CueFinder:
    def __init__(self, lists: dict[str, str], lexicon: Lexicon) -> None:
        """`lists` has the phrases of each kind of cue. A phrase may be of several kinds."""
        kinds_of: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for kind, listed in lists.items():
            for phrase in phrases(listed):
                kinds_of[phrase] += (kind,)
        groups = {kinds: number for number, kinds in enumerate(dict.fromkeys(kinds_of.values()))}
        self._table = PhraseTable.of_wordings(
            {key: groups[kinds] for key, kinds in kinds_of.items()}, lexicon
        )
        self._is_of_kind = {kind: np.array([kind in kinds for kinds in groups]) for kind in lists}

    def are(self, found: Spans, *kinds: str) -> np.ndarray:
        """Which of the cues that `find` gave are of any of these kinds."""
        return np.asarray(np.any([self._is_of_kind[kind] for kind in kinds], axis=0).take(found.value))

    def find(self, tokens: Tokens, mentions: Spans) -> Spans:
        found = self._table.find(tokens, tokens.words.folded)
        found = self._outside_terms(found, mentions, len(tokens))
        found = self._preferring_forward(found)
        return found.take(leftmost_longest(found.first, found.stop))

    @staticmethod
    def _outside_terms(found: Spans, mentions: Spans, size: int) -> Spans:
        """A cue inside a longer term is part of a name: "migraine without aura"."""
        in_term = mentions.take(np.flatnonzero(mentions.stop - mentions.first > 1)).covers(size)
        return found.take(np.flatnonzero(~(in_term[found.first] & in_term[found.stop - 1])))

    def _preferring_forward(self, found: Spans) -> Spans:
        """In "was negative for", the cue that looks ahead wins over the one that it overlaps."""
        looks_ahead = self.are(found, "negated_before", "family_before", "uncertain_before")
        looks_back = self.are(found, "negated_after", "negated_after_list", "family_after", "uncertain_after")
        ahead = found.take(np.flatnonzero(looks_ahead & (found.stop - found.first > 1)))
        joints = np.sort(np.concatenate([ahead.first + 1, ahead.stop - 1]))
        rows = np.flatnonzero(looks_back)
        kept = np.ones(len(looks_back), bool)
        kept[rows] = positions_in(joints, found.stop[rows]) < 0
        return found.take(np.flatnonzero(kept))
