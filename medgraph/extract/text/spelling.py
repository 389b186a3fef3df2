"""Misspellings: an unknown word becomes the vocabulary's only word that is one slip away."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from medgraph._util.arrays import Arrays, hash_strings, nest, run_starts, unnest
from medgraph.extract.text.compact import KeyMap, PackedStrings, SortedKeys
from medgraph.extract.text.language import Language
from medgraph.extract.text.lexicon import ENGLISH, FREQUENT

_SHORTEST, _LONGEST = 7, 24
_DISTINCTIVE = 10
_VOWELS = set("aeiouy")
_MOST_TARGETS = 150_000
_FREQUENT_WORDS = 3000
_WEIGHTS = hash_strings([f"position {position}" for position in range(_LONGEST + 1)])
_CHEMICAL_ENDINGS = {"ane", "ene", "ine", "yne", "one", "ide", "ate", "ite", "ase", "ose"}


@cache
def english_dictionary() -> KeyMap:
    """Each English word's bits of `Words.shape`. A word of the language is never a misspelling."""
    from spellchecker import SpellChecker

    words = [word for word, _ in Counter(SpellChecker().word_frequency.dictionary).most_common()]
    bits = np.where(np.arange(len(words)) < _FREQUENT_WORDS, ENGLISH | FREQUENT, ENGLISH)
    return KeyMap.build(hash_strings(words), bits)


def _correctable(word: str, shortest: int = _SHORTEST) -> bool:
    return shortest <= len(word) <= _LONGEST and word.isalpha() and word.isascii()


def _slips(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Hashes of each word, whole and without each letter but its last. Words one slip apart share one of them."""
    letters = np.array(words, f"S{_LONGEST + 1}").view(np.uint8).reshape(len(words), _LONGEST + 1)
    in_place = letters * _WEIGHTS
    shifted = letters * np.roll(_WEIGHTS, 1)
    before = in_place.cumsum(axis=1) - in_place
    after = shifted[:, ::-1].cumsum(axis=1)[:, ::-1] - shifted
    ahead = np.count_nonzero(letters, axis=1)[:, None] - np.arange(_LONGEST + 1)
    rows, columns = np.nonzero((ahead == 0) | (ahead > 1))
    return rows, (before + after)[rows, columns]


@dataclass(frozen=True)
class Speller:
    known: SortedKeys  # every word of the vocabulary
    targets: PackedStrings
    slips: KeyMap  # to a target, or to `len(targets)` where several share the slip

    @classmethod
    def build(cls, known: np.ndarray, usage: Counter[str]) -> Self:
        """`known` is sorted, and `usage` counts the words that a misspelling may be corrected to."""
        reachable = [word for word in usage if _correctable(word, _SHORTEST - 1)]
        targets = sorted(reachable, key=lambda word: (-usage[word], word))[:_MOST_TARGETS]
        rows, slips = _slips(targets)
        order = np.argsort(slips, kind="stable")
        rows, slips = rows[order], slips[order]
        firsts = np.flatnonzero(run_starts(slips))
        lasts = np.append(firsts[1:], len(slips))[: len(firsts)] - 1
        owners = np.where(rows[firsts] == rows[lasts], rows[firsts], len(targets))
        # Short checks will do, as an error only leaves a misspelling as it is.
        return cls(
            SortedKeys.build(known, np.uint16),
            PackedStrings.build(targets),
            KeyMap.build(slips[firsts], owners, np.uint16),
        )

    def correct(
        self, words: list[str], hashes: np.ndarray, doubtful: np.ndarray, language: Language
    ) -> dict[int, str]:
        unknown = np.flatnonzero(doubtful & (self.known.get(hashes) < 0)).tolist()
        unknown = [position for position in unknown if _correctable(words[position])]
        if not unknown:
            return {}
        rows, slips = _slips([words[position] for position in unknown])
        targets = self.slips.get(slips)
        clear = (targets >= 0) & ~np.isin(rows, rows[targets == len(self.targets)])
        near = self.targets.take(targets[clear])
        options: dict[int, dict[str, str]] = {}
        for row, word, meaning in zip(
            rows[clear].tolist(), near, language.generalise(language.spell(near)), strict=True
        ):
            options.setdefault(unknown[row], {})[word] = meaning
        return {
            at: word
            for at, meanings in options.items()
            if len(set(meanings.values())) == 1  # "diabetes" and "diabetics" are no rivals
            for word in sorted(meanings, reverse=True)
            if _is_slip(words[at], word, language)
        }

    def arrays(self) -> Arrays:
        return {
            key: array
            for name, part in vars(self).items()
            for key, array in nest(name, part.arrays()).items()
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            SortedKeys(**unnest("known", arrays)),
            PackedStrings.from_arrays(unnest("targets", arrays)),
            KeyMap.from_arrays(unnest("slips", arrays)),
        )


def _is_slip(written: str, meant: str, language: Language) -> bool:
    """Whether the difference is a typing slip, and not another word: beginnings and endings carry meaning."""
    if written[0] != meant[0] or written[-1] != meant[-1]:
        return False
    if written[-3:] != meant[-3:] and {written[-3:], meant[-3:]} <= _CHEMICAL_ENDINGS:
        return False
    if any(part in written and part not in meant for part in language.confusable):
        return False
    from rapidfuzz.distance import OSA

    if OSA.distance(written, meant) != 1:
        return False
    # Among short words, one more consonant or another stem is often a real word: "Betadine", "stenting".
    extra = set((Counter(written) - Counter(meant)).elements()) - set(meant)
    if len(written) > len(meant):
        return len(written) >= _DISTINCTIVE or extra <= _VOWELS
    if len(written) < len(meant) or sorted(written) == sorted(meant):
        return True
    # One consonant for an unlike one mostly makes another word: "phonophobia" is no "photophobia".
    swapped = next({typed, right} for typed, right in zip(written, meant, strict=True) if typed != right)
    return (swapped <= _VOWELS or swapped in language.alike) and not written.endswith(("ing", "ed"))
