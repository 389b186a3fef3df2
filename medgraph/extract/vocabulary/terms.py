"""A vocabulary's terms, compiled to keys. Several entries share a key where a term is ambiguous."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Self

import numpy as np

from medgraph._util.arrays import Arrays, distinct, nest, run_starts, spread, unnest
from medgraph.extract.text.bits import has, lacks
from medgraph.extract.text.compact import SortedKeys
from medgraph.extract.text.lexicon import (
    CAPITALS,
    FUNCTION_WORD,
    LINKING,
    LOWER,
    NUMBER,
    RIGID,
    TITLE,
    Lexicon,
)
from medgraph.extract.text.phrases import LONGEST_PHRASE, BloomFilter, PhraseTable, growing_keys, span_keys
from medgraph.extract.text.tokens import COMMA, PAUSE, Tokens, tokenise
from medgraph.ontology.hierarchy import pair, unpair

BLOCKED = -1  # in place of a concept
LARGE_ONTOLOGY = 10_000  # concepts; a smaller vocabulary's terms were each chosen on purpose

# `TermTable.traits` holds a term's standing in its low bits; the higher one wins an ambiguity.
MINOR_SYNONYM = 1  # of a rare record, such as MeSH's supplementary ones
MINOR_NAME = 2
SHORTENED = 3  # made from a name: "S. aureus", "sertraline" for its hydrochloride
SYNONYM = 4
LISTED_ALTERNATIVE = 5  # in a list of short forms
LISTED = 6
NAME = 7
CURATED = 8
BUILT_IN_BLOCK = 9
CURATED_BLOCK = 10
STANDING = 15
ACRONYM = 16
CAPITAL_FIRST = 32  # begins with a function word in capitals: "A fibers"
CAPITAL_LAST = 64  # ends with one: "vitamin A"
INVERTED = 128  # matched with its comma: "Hypertension, Pulmonary"
SYMBOL = 256  # two letters, of which the first is a capital: "Mg", which "mg" is not

_LONGEST_ACRONYM = 5
_MOST_MEANINGS = 64
_MOST_UNORDERED = 5  # words
_ENTRY_COLUMNS = ("concept", "exact", "traits")
_COLUMN_TYPES = (np.uint64, np.int32, np.uint32, np.int16)
_LEARNED_WORD = re.compile(r"[A-Za-z][a-z]{3,}(ia|us|ism|(?<!it)(?<!olog)y)")
_QUALIFIER = re.compile(r"(,? NOS| \((NOS|disorder|finding|procedure|substance|product|diagnosis)\))$")


def exact_keys(tokens: Tokens, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """Tells apart the wordings that share one general key; compare two with `exactness`."""
    halves = tokens.words.spelled.astype(np.uint16), tokens.words.folded.astype(np.uint16)
    word_keys = halves[0].astype(np.uint64) | halves[1].astype(np.uint64) << np.uint64(16)
    return span_keys(tokens, word_keys, first, stop).astype(np.uint32)


def exactness(keys: np.ndarray, others: np.ndarray) -> np.ndarray:
    """2 for the same letters, 1 for the same words but for number or spelling, else 0."""
    return (keys == others).astype(np.int16) + (keys.astype(np.uint16) == others.astype(np.uint16))


@dataclass(frozen=True)
class TermTable:
    keys: SortedKeys  # one for each entry
    beginnings: BloomFilter
    concept: np.ndarray
    exact: np.ndarray
    traits: np.ndarray

    @property
    def table(self) -> PhraseTable:
        """From a key to its first entry."""
        return PhraseTable(self.keys, self.beginnings)

    def entries(self, firsts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For the values found in `table`: which one each entry belongs to, and the entries."""
        return spread(firsts, self.keys.repeats(firsts, _MOST_MEANINGS))

    def look_up(self, texts: Sequence[str], lexicon: Lexicon) -> list[list[int]]:
        """The concepts that each whole text names, best first."""
        named = self._named(texts, lexicon)
        if rows := [row for row, text in enumerate(texts) if not named[row] and natural_order(text) != text]:
            for row, found in zip(
                rows, self._named([natural_order(texts[row]) for row in rows], lexicon), strict=True
            ):
                named[row] = found
        return named

    def _named(self, texts: Sequence[str], lexicon: Lexicon) -> list[list[int]]:
        named: list[list[int]] = [[] for _ in texts]
        rows, entries = self._entries_of(texts, lexicon)
        for row, concept in zip(rows.tolist(), self.concept[entries].tolist(), strict=True):
            if concept not in named[row]:
                named[row].append(concept)
        return named

    def plain_acronyms(self, texts: Sequence[str], lexicon: Lexicon) -> np.ndarray:
        """Whether each text is an acronym to which the ontology itself gives just one meaning."""
        rows, entries = self._entries_of(texts, lexicon)
        traits = self.traits[entries]
        own = has(traits, ACRONYM) & np.isin(traits & STANDING, (SYNONYM, NAME))
        meanings = distinct(pair(rows[own], self.concept[entries[own]]))
        return np.asarray(np.bincount(unpair(meanings)[0], minlength=len(texts)) == 1)

    def _entries_of(self, texts: Sequence[str], lexicon: Lexicon) -> tuple[np.ndarray, np.ndarray]:
        """The entries that whole texts match, each with its text's row, the most exact first."""
        tokens = tokenise(texts, lexicon)
        rows = np.flatnonzero(np.diff(tokens.bounds))
        first, stop = tokens.bounds[rows], tokens.bounds[rows + 1]
        firsts = self.keys.get(span_keys(tokens, tokens.words.general, first, stop))
        hits = np.flatnonzero(firsts >= 0)
        owners, entries = self.entries(firsts[hits])
        written = exact_keys(tokens, first, stop)[hits][owners]
        order = np.argsort(-exactness(self.exact[entries], written), kind="stable")
        return rows[hits][owners][order], entries[order]

    def arrays(self) -> Arrays:
        columns = {name: getattr(self, name) for name in _ENTRY_COLUMNS}
        return {
            **nest("keys", self.keys.arrays()),
            "beginnings": self.beginnings.bits,
            **columns,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        columns = (arrays[name] for name in _ENTRY_COLUMNS)
        return cls(SortedKeys(**unnest("keys", arrays)), BloomFilter(arrays["beginnings"]), *columns)


class TermCompiler:
    """Takes terms in batches, so that a vocabulary never has to be in memory as Python strings."""

    def __init__(self, lexicon: Lexicon, expected: int) -> None:
        self._lexicon = lexicon
        self._beginnings = BloomFilter.for_phrases(expected // 2)
        self._columns: tuple[list[np.ndarray], ...] = ([], [], [], [])  # key, concept, exact, traits
        self.add([], np.empty(0, np.int32), np.empty(0, np.uint8))

    def add(
        self,
        terms: Sequence[str],
        concepts: np.ndarray,
        standing: np.ndarray,
        flexible: np.ndarray | None = None,
    ) -> Tokens:
        """Add terms with their variants, and return the words of the terms themselves.

        The `flexible` ones also match in paraphrase.
        """
        variants = {
            row: variant
            for row, term in enumerate(terms)
            if (", " in term or term.endswith((")", "NOS"))) and (variant := natural_order(term)) != term
        }
        rows = np.fromiter(variants, np.intp, len(variants))
        rows = rows[standing[rows] < BUILT_IN_BLOCK]
        self._add(
            tokenise([variants[row] for row in rows.tolist()], self._lexicon), concepts[rows], standing[rows]
        )
        tokens = tokenise(terms, self._lexicon)
        # No text writes a rare record's inverted name, and such names are a fifth of MeSH.
        written = np.ones(len(terms), bool)
        written[rows] = standing[rows] > MINOR_NAME
        self._add(tokens, concepts, standing, written)
        if flexible is not None:
            self._add_unordered(tokens, np.flatnonzero(flexible), concepts, standing)
        return tokens

    def _add_unordered(
        self, tokens: Tokens, rows: np.ndarray, concepts: np.ndarray, standing: np.ndarray
    ) -> None:
        """Under the sum of their roots. Any part of that sum is a beginning, as any word may come first."""
        counts = lacks(tokens.words.role, LINKING).take(tokens.kind)
        # Numbers, letters and words such as "without" tie a term to its order.
        rigid = has(tokens.shape, NUMBER | FUNCTION_WORD) & counts
        rigid |= has(tokens.shape, CAPITALS) & (tokens.end - tokens.start <= 2)
        rigid |= has(tokens.words.role, RIGID).take(tokens.kind)
        rows = rows[~_inside(rigid, tokens.bounds[rows], tokens.bounds[rows + 1])]
        roots = tokens.words.root.take(tokens.kind[counts])
        bounds = np.append(0, counts.cumsum())[tokens.bounds]
        for size in range(1, _MOST_UNORDERED + 1):
            chosen = rows[bounds[rows + 1] - bounds[rows] == size]
            if (
                size == 1
            ):  # only a learned word has an adjective that means the same: "ataxia", but not "fall"
                ends = tokens.end[tokens.bounds[chosen + 1] - 1]
                texts = tokens.characters(tokens.start[tokens.bounds[chosen]], ends)
                chosen = chosen[np.array([bool(_LEARNED_WORD.fullmatch(text)) for text in texts], bool)]
            words = roots[bounds[chosen, None] + np.arange(size)]
            for subset in product((False, True), repeat=size):
                self._beginnings.add(words[:, list(subset)].sum(axis=1))
            self._store(words.sum(axis=1), concepts[chosen], np.zeros(len(chosen)), standing[chosen])

    def _store(self, *parts: np.ndarray) -> None:
        for column, part, dtype in zip(self._columns, parts, _COLUMN_TYPES, strict=True):
            column.append(part.astype(dtype))

    def _add(
        self, tokens: Tokens, concepts: np.ndarray, standing: np.ndarray, wanted: np.ndarray | bool = True
    ) -> None:
        lengths = np.diff(tokens.bounds)
        rows = np.flatnonzero((lengths > 0) & (lengths <= LONGEST_PHRASE) & wanted)
        first, stop = tokens.bounds[rows], tokens.bounds[rows + 1]
        traits, usable = _traits(tokens, first, stop)
        usable |= standing[rows] >= CURATED
        traits = (traits | standing[rows]).astype(np.int16)[usable]
        first, stop, concepts = first[usable], stop[usable], concepts[rows][usable].astype(np.int32)
        exact = exact_keys(tokens, first, stop)
        paused = np.flatnonzero(_inside(tokens.gap & PAUSE > 0, first + 1, stop))
        inverted = _inside(tokens.gap & COMMA > 0, first + 1, stop) * np.int16(INVERTED)
        for chosen, pauses in ((slice(None), False), (paused, True)):
            whole = np.empty(len(first[chosen]), np.uint64)
            for grown, keys in growing_keys(
                tokens, tokens.words.general, first[chosen], stop[chosen], pauses
            ):
                self._beginnings.add(keys)
                whole[grown] = keys
            self._store(
                whole, concepts[chosen], exact[chosen], (traits | inverted if pauses else traits)[chosen]
            )

    def look_up(self, texts: Sequence[str]) -> list[list[int]]:
        """As `TermTable.look_up`, among the terms so far, without the cost of a table of them all."""
        tokens = tokenise(texts, self._lexicon)
        wanted = BloomFilter.for_phrases(len(texts))
        wanted.add(span_keys(tokens, tokens.words.general, tokens.bounds[:-1], tokens.bounds[1:]))
        rows = [wanted.admits(keys) for keys in self._columns[0]]
        some = ([part[own] for part, own in zip(column, rows, strict=True)] for column in self._columns)
        return self._table(*map(np.concatenate, some)).look_up(texts, self._lexicon)

    def table(self) -> TermTable:
        """Uses the compiler up."""
        for column in self._columns:
            column[:] = [np.concatenate(column)]
        return self._table(*(column.pop() for column in self._columns))

    def _table(
        self, keys: np.ndarray, concept: np.ndarray, exact: np.ndarray, traits: np.ndarray
    ) -> TermTable:
        order = np.argsort(keys).astype(np.int32)
        alone = run_starts(keys[order])
        alone[:-1] &= alone[1:]
        shared = order[~alone]
        by = (exact, traits, concept, STANDING - (traits & STANDING), keys)
        order[~alone] = shared = shared[np.lexsort([column[shared] for column in by])]
        kept = alone.copy()
        kept[~alone] = run_starts(*(column[shared] for column in (keys, concept, exact, traits)))
        order = order[kept]
        return TermTable(
            SortedKeys.build(keys[order]), self._beginnings, concept[order], exact[order], traits[order]
        )


def resolve_short_forms(
    forms: Mapping[str, Sequence[str]], look_up: Callable[[list[str]], list[list[int]]]
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Short forms as terms of the concepts that their meanings name, ready for `TermCompiler.add`."""
    named = iter(look_up([meaning for meanings in forms.values() for meaning in meanings]))
    texts, concepts, standing = [], [], []
    for form, meanings in forms.items():
        for rank, found in enumerate(filter(None, islice(named, len(meanings)))):
            texts.append(form)
            concepts.append(found[0])
            standing.append(LISTED_ALTERNATIVE if rank else LISTED)
    return texts, np.array(concepts, np.int32), np.array(standing, np.uint8)


def wording_keys(texts: Sequence[str], lexicon: Lexicon) -> np.ndarray:
    """Equal for terms that would match the same text."""
    tokens = tokenise([natural_order(text) for text in texts], lexicon)
    keys, rows = np.zeros(len(texts), np.uint64), np.flatnonzero(np.diff(tokens.bounds))
    keys[rows] = span_keys(tokens, tokens.words.general, tokens.bounds[rows], tokens.bounds[rows + 1])
    return keys


def natural_order(term: str) -> str:
    """A term as running text has it: "Kidney Injury, Acute" is "Acute Kidney Injury"."""
    parts = _QUALIFIER.sub("", term).split(", ") if term.endswith((")", "S")) else term.split(", ")
    return " ".join(reversed(parts))


def _inside(marked: np.ndarray, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    totals = np.append(0, marked.cumsum())
    return totals[stop] > totals[first]


def _traits(tokens: Tokens, first: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What a text must show to match each term, and whether the term can be told from other text."""
    head, tail = tokens.shape[first], tokens.shape[stop - 1]
    single = stop - first == 1
    size = tokens.end[stop - 1] - tokens.start[first]
    letters = np.append(0, (tokens.end - tokens.start).cumsum())
    plain = _inside(tokens.shape & (LOWER | TITLE) > 0, first, stop)
    acronym = ~plain & (letters[stop] - letters[first] <= _LONGEST_ACRONYM)
    traits = acronym * ACRONYM | (single & (size == 2) & (head & TITLE > 0)) * SYMBOL
    for shape, trait in ((head, CAPITAL_FIRST), (tail, CAPITAL_LAST)):
        traits |= (~single & (shape & FUNCTION_WORD > 0) & (shape & CAPITALS > 0)) * trait
    meaningful = _inside(tokens.shape & (FUNCTION_WORD | NUMBER) == 0, first, stop) | single & acronym
    numeric = ~_inside(tokens.shape & NUMBER == 0, first, stop)
    return traits, meaningful & ~numeric & (size > np.where(acronym, 1, 2))
