"""Finding known phrases in a batch: all positions advance together, one word at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from medgraph._util.arrays import MIX, HashTable
from medgraph.extract.text.compact import SortedKeys
from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.text.tokens import PAUSE, STOP, Tokens, tokenise

LONGEST_PHRASE = 24

_PAUSED = np.uint64(0xD6E8FEB86659FD93)


class Spans(NamedTuple):
    """Runs of words, from `first` up to and without `stop`, each with a value."""

    first: np.ndarray
    stop: np.ndarray
    value: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Spans"]) -> "Spans":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: np.ndarray) -> "Spans":
        return Spans(self.first[rows], self.stop[rows], self.value[rows])

    def covers(self, size: int) -> np.ndarray:
        """Which of `size` words lie in a span. The spans must not overlap."""
        steps = np.zeros(size + 1, np.int8)
        steps[self.first] = 1
        steps[self.stop] -= 1
        return steps.cumsum(dtype=np.int8)[:-1].view(bool)


def extend(keys: np.ndarray, hashes: np.ndarray, paused: np.ndarray | None = None) -> np.ndarray:
    """The keys of phrases after one more word, which may follow a comma or the like."""
    keys = keys * MIX + hashes
    if paused is not None:
        keys[paused] ^= _PAUSED
    return keys


def growing_keys(
    tokens: Tokens, hashes: np.ndarray, first: np.ndarray, stop: np.ndarray, pauses: bool = False
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each length in turn: the spans that are at least so long, and their keys up to there."""
    rows = np.arange(len(first))
    at, keys = first, hashes.take(tokens.kind[first])
    while len(rows):
        yield rows, keys
        longer = np.flatnonzero(at + 1 < stop[rows])
        rows, at = rows[longer], at[longer] + 1
        keys = extend(
            keys[longer], hashes.take(tokens.kind[at]), tokens.gap[at] & PAUSE > 0 if pauses else None
        )


def span_keys(
    tokens: Tokens, hashes: np.ndarray, first: np.ndarray, stop: np.ndarray, pauses: bool = False
) -> np.ndarray:
    whole = np.empty(len(first), np.uint64)
    for rows, keys in growing_keys(tokens, hashes, first, stop, pauses):
        whole[rows] = keys
    return whole


class BloomFilter:
    """A set of keys as one bit each. It may admit a stranger, which costs only one wasted step."""

    def __init__(self, bits: np.ndarray) -> None:
        self.bits = bits
        self._shift = np.uint64(64 - (len(bits) * 8 - 1).bit_length())

    @classmethod
    def for_phrases(cls, count: int) -> Self:
        return cls(np.zeros(1 << max(13, (count * 3).bit_length()), np.uint8))

    def add(self, keys: np.ndarray) -> None:
        places = (keys >> self._shift).view(np.int64)
        np.bitwise_or.at(self.bits, places >> 3, np.uint8(1) << (places & 7).astype(np.uint8))

    def admits(self, keys: np.ndarray) -> np.ndarray:
        places = (keys >> self._shift).view(np.int64)
        return (self.bits.take(places >> 3) >> (places.astype(np.uint8) & 7) & 1).view(bool)


@dataclass(frozen=True)
class PhraseTable:
    phrases: HashTable | SortedKeys
    beginnings: BloomFilter  # every phrase, and every start of one

    @classmethod
    def of_wordings(cls, wordings: dict[str, int], lexicon: Lexicon) -> Self:
        """A small table that matches `Words.folded`."""
        tokens = tokenise(list(wordings), lexicon)
        spans = tokens, tokens.words.folded, tokens.bounds[:-1], tokens.bounds[1:]
        beginnings = BloomFilter.for_phrases(len(wordings))
        for _, keys in growing_keys(*spans):
            beginnings.add(keys)
        return cls(HashTable.build(span_keys(*spans), np.array(list(wordings.values()))), beginnings)

    def find(self, tokens: Tokens, hashes: np.ndarray) -> Spans:
        """Every occurrence, shortest first. `hashes` has one for each distinct word."""
        opens, alone = self.beginnings.admits(hashes), np.full(len(hashes), -1, np.int32)
        alone[opens] = self.phrases.get(hashes[opens])
        first = np.flatnonzero(opens.take(tokens.kind))
        kinds = tokens.kind.take(first)
        keys, values = hashes.take(kinds), alone.take(kinds)
        found = []
        for length in range(1, LONGEST_PHRASE + 1):
            hits = np.flatnonzero(values >= 0)
            found.append(Spans(first[hits], first[hits] + length, values[hits]))
            if not len(first):
                break
            gaps = tokens.gap.take(first + length)
            following = hashes.take(tokens.kind.take(first + length, mode="clip"))
            keys = extend(keys, following, np.flatnonzero(gaps & PAUSE > 0))
            alive = np.flatnonzero(self.beginnings.admits(keys) & (gaps & STOP == 0))
            first, keys = first.take(alive), keys.take(alive)
            values = self.phrases.get(keys)
        return Spans.joined(found)


def leftmost_longest(first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """The rows that reading from the left keeps, in text order. Of equal spans the last row wins."""
    rows = np.arange(len(first))
    bits = max(1, len(first).bit_length())
    order = np.sort((first * 32 + np.minimum(stop - first, 31)) << bits | rows) & (1 << bits) - 1
    starts = first[order]
    order = order[np.append(starts[1:] != starts[:-1], True)[: len(order)]]
    starts, stops = first[order], stop[order]
    reach = np.append(0, np.maximum.accumulate(stops)[:-1])[: len(order)]
    kept = starts >= reach
    # What is left overlaps an earlier span. It stays only if that span is itself dropped.
    kept_reach = np.maximum.accumulate(np.where(kept, stops, 0))
    end = 0
    for row in np.flatnonzero(starts >= kept_reach).tolist():
        if starts[row] >= end:
            kept[row], end = True, stops[row]
    return order[kept]
