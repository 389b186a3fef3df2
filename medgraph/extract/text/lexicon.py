"""What is known about each distinct word, worked out once and kept in columns."""

import threading
from collections.abc import Callable
from itertools import repeat
from typing import NamedTuple

import numpy as np

from medgraph._util.arrays import HashTable, hash_strings
from medgraph.extract.text.compact import KeyMap
from medgraph.extract.text.language import Language, fold

# Bits of `Words.shape`.
LOWER = 1  # has letters, and no capitals
TITLE = 2  # one capital, then lower case
CAPITALS = 4  # has letters, and no lower case
NUMBER = 8
FUNCTION_WORD = 16
ABBREVIATED = 32
ENGLISH = 64  # in the dictionary
FREQUENT = 128  # among the dictionary's most frequent words

# Bits of `Words.role`, the part that a word may play in a paraphrase.
LINKING = 1
MODIFIER = 2
ADJECTIVE = 4
VERB_LIKE = 8
RIGID = 16

_MOST_WORDS = 400_000
_ROOT_MIX = np.uint64(0xBF58476D1CE4E5B9)  # keeps a root's hash apart from the word's own


class Words(NamedTuple):
    """Hashes of a word at five strengths of normalisation, its shape and its role."""

    cased: np.ndarray  # as written, less an acronym's plural
    folded: np.ndarray
    spelled: np.ndarray
    general: np.ndarray
    root: np.ndarray  # 0 for a linking word
    shape: np.ndarray
    role: np.ndarray

    def take(self, rows: np.ndarray) -> "Words":
        return Words(*(column.take(rows) for column in self))


# Given spelled words, their hashes and which of them may be changed, gives corrections by position.
Corrector = Callable[[list[str], np.ndarray, np.ndarray], dict[int, str]]


class Lexicon:
    def __init__(
        self, language: Language, dictionary: KeyMap | None = None, correct: Corrector | None = None
    ) -> None:
        self.language = language
        self._dictionary = dictionary
        self._correct = correct
        self._listed = HashTable.build(
            hash_strings([*language.function_words, *language.abbreviated]),
            np.repeat(
                [FUNCTION_WORD, ABBREVIATED], [len(language.function_words), len(language.abbreviated)]
            ),
        )
        roles = {
            word: role
            for name, role in (
                ("never_skipped", 0),
                ("rigid", RIGID),
                ("modifiers", MODIFIER),
                ("linking", LINKING),
            )
            for word in language.rules[name].split()
        }
        self._listed_roles = HashTable.build(hash_strings(list(roles)), np.array(list(roles.values())))
        self._lock = threading.Lock()
        self._forget()

    def _forget(self) -> None:
        self._keys = np.empty(0, np.uint64)  # sorted
        self._rows = np.empty(0, np.intp)
        self._words = self._describe([])

    def look_up(self, keys: np.ndarray, spell_out: Callable[[np.ndarray], list[str]]) -> Words:
        """Describe distinct words by their keys; `spell_out` gives the text of those not met before."""
        with self._lock:
            return self._look_up(keys, spell_out)

    def _look_up(self, keys: np.ndarray, spell_out: Callable[[np.ndarray], list[str]]) -> Words:
        if len(self._keys) > _MOST_WORDS:
            self._forget()
        order = np.argsort(keys)
        places = np.searchsorted(self._keys, keys[order])
        known = np.append(self._keys, np.uint64(0))[places] == keys[order]
        rows = np.empty(len(keys), np.intp)
        rows[order[known]] = self._rows[places[known]]
        if len(new := order[~known]):
            rows[new] = len(self._keys) + np.arange(len(new))
            described = self._describe(spell_out(new))
            self._words = Words(*map(np.concatenate, zip(self._words, described, strict=True)))
            self._keys = np.insert(self._keys, places[~known], keys[new])
            self._rows = np.insert(self._rows, places[~known], rows[new])
        return self._words.take(rows)

    def _describe(self, words: list[str]) -> Words:
        def test(predicate: Callable[[str], bool], subjects: list[str]) -> np.ndarray:
            return np.fromiter(map(predicate, subjects), bool, len(subjects))

        lines = "\n".join(words)
        folded = lines.lower().split("\n") if lines and lines.isascii() else list(map(fold, words))
        lower, title = test(str.islower, words), test(str.istitle, words)
        stems = list(words)
        for position in np.flatnonzero(~lower & ~title).tolist():
            stems[position] = words[position].removesuffix("s").removesuffix("'").removesuffix("’")
        capitals = test(str.isupper, stems)
        for position in np.flatnonzero(capitals).tolist():
            if stems[position] != words[position]:  # "UTIs" is the plural of "UTI"
                folded[position] = fold(stems[position])
        folded_hashes = hash_strings(folded)
        shape = lower * LOWER | (title & ~capitals) * TITLE | capitals * CAPITALS
        shape |= test(str.isdigit, words) * NUMBER | np.maximum(self._listed.get(folded_hashes), 0)
        if self._dictionary:
            shape |= np.maximum(self._dictionary.get(folded_hashes), 0)
        spelled = self.language.spell(folded)
        spelled_hashes = _rehash(spelled, folded, folded_hashes)
        if self._correct:
            corrections = self._correct(spelled, spelled_hashes, shape & ENGLISH == 0)
            meant = self.language.spell(list(corrections.values()))
            spelled_hashes[list(corrections)] = hash_strings(meant)
            for position, word in zip(corrections, meant, strict=True):
                spelled[position] = word
        general = self.language.generalise(spelled)
        general_hashes = _rehash(general, spelled, spelled_hashes)
        role = self._roles(folded, folded_hashes)
        root = _rehash(self.language.roots(general), general, general_hashes) * _ROOT_MIX
        root[role == LINKING] = 0
        cased = _rehash(stems, folded, folded_hashes)
        return Words(cased, folded_hashes, spelled_hashes, general_hashes, root, shape.astype(np.uint8), role)

    def _roles(self, folded: list[str], hashes: np.ndarray) -> np.ndarray:
        def ending_in(endings: str) -> np.ndarray:
            return np.fromiter(map(str.endswith, folded, repeat(tuple(endings.split()))), bool, len(folded))

        rules, listed = self.language.rules, self._listed_roles.get(hashes)
        guessed = ending_in(rules["adjective_endings"]) * ADJECTIVE
        verb_like = ending_in(rules["verb_endings"]) * VERB_LIKE
        role = np.where(listed >= 0, listed, guessed)
        return np.where(role == LINKING, role, role | verb_like).astype(np.uint8)


def _rehash(words: list[str], before: list[str], hashes: np.ndarray) -> np.ndarray:
    """The hashes of `words`, most of which equal their forms `before`."""
    changed = np.flatnonzero(np.fromiter(map(str.__ne__, words, before), bool, len(words)))
    hashes = hashes.copy()
    hashes[changed] = hash_strings([words[position] for position in changed.tolist()])
    return hashes
