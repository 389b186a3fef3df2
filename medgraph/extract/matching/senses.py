"""Forms with several senses, such as PE, MS and "lead", follow the words around them. See data/senses.toml."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from medgraph._util.arrays import MIX, HashTable, distinct, hash_strings, positions_in
from medgraph.extract.matching.matcher import Matches
from medgraph.extract.text.bits import has, lacks
from medgraph.extract.text.language import read_rules
from medgraph.extract.text.lexicon import FUNCTION_WORD, Lexicon
from medgraph.extract.text.phrases import Spans
from medgraph.extract.text.tokens import BREAK, COLON, ITEM, START, STOP, Tokens
from medgraph.extract.vocabulary.terms import BLOCKED, LARGE_ONTOLOGY, TermTable
from medgraph.extract.vocabulary.vocabulary import Vocabulary
from medgraph.ontology.hierarchy import pair

# How much each kind of evidence supports a sense.
_NEXT_TO_IT, _SAME_SENTENCE, _NAMED_IN_FULL, _USUAL, _NEARBY = 8, 4, 4, 3, 2
_BESIDE_A_DISEASE = 3
_ENOUGH = 3
_REACH = 12  # words
_MOST_SENSES = 4

_NOTHING, _ITSELF = -2, -3  # in place of a concept
_PLACES = ("before", "after", "near")
_BEFORE, _AFTER, _NEAR = range(3)
_IS_DIGIT = np.isin(np.arange(256), list(b"0123456789"))
_MARKS = ("#", ":", "<disease>")
_NUMBER, _COLON, _DISEASE = hash_strings(_MARKS)


class _Sense(NamedTuple):
    concept: int
    rule: dict[str, Any]


class SenseChooser:
    def __init__(self, vocabulary: Vocabulary, own_terms: Sequence[TermTable], lexicon: Lexicon) -> None:
        """A form that is among the user's `own_terms` is left to them."""
        self._vocabulary, self._is_disease = vocabulary, vocabulary.of_types(["disease"])
        rules = dict(read_rules("senses"))
        groups = rules.pop("groups")
        senses = list(self._senses(rules, lexicon))
        self._concepts = np.full((len(senses), _MOST_SENSES), _NOTHING)
        self._usual = np.zeros(self._concepts.shape, np.int16)
        cues: dict[tuple[int, int, str], int] = {}  # for each form, place and word, a bit for each sense
        for form, own in enumerate(senses):
            for rank, (concept, rule) in enumerate(own):
                self._concepts[form, rank], self._usual[form, rank] = concept, _USUAL * rule.get("usual", 0)
                for place, name in enumerate(_PLACES):
                    for word in _spelled_out(rule.get(name, ""), groups):
                        cues[form, place, word] = cues.get((form, place, word), 0) | 1 << rank
        self._cues = _cue_table(cues, lexicon)

        spellings = {text: form for form, texts in enumerate(rules) for text in texts.split()}
        for table in own_terms:
            taken = table.look_up(list(spellings), lexicon)
            spellings = {
                text: form for (text, form), found in zip(spellings.items(), taken, strict=True) if not found
            }
        cased = {
            each: form
            for text, form in spellings.items()
            if not text.islower()
            for each in (text, text.upper())
        }
        self._by_case = _table(cased)
        # A small table has an everyday word because its user wants that word.
        large = len(vocabulary) >= LARGE_ONTOLOGY
        self._by_letters = _table(
            {text: form for text, form in spellings.items() if text.islower() and large}
        )

    def _senses(self, rules: dict[str, Any], lexicon: Lexicon) -> Iterator[list[_Sense]]:
        """For each form, those that the vocabulary knows."""
        vocabulary, silenced = self._vocabulary, self._vocabulary.silenced
        meanings = sorted({meaning for senses in rules.values() for meaning in senses})
        concepts = {
            meaning: found[0]
            for meaning, found in zip(meanings, vocabulary.find(meanings), strict=True)
            if found and (silenced is None or not silenced[found[0]])
        }
        concepts |= {"nothing": _NOTHING, "itself": _ITSELF}
        plain = vocabulary.index.terms.plain_acronyms([texts.split()[0] for texts in rules], lexicon)
        for (texts, senses), is_plain in zip(rules.items(), plain, strict=True):
            known = [
                _Sense(concepts[meaning], rule) for meaning, rule in senses.items() if meaning in concepts
            ]
            # A hospital's table may give the form one meaning, which then needs no support.
            yield [*known, _Sense(_ITSELF, {"usual": True})] if is_plain and not texts.islower() else known

    def apply(self, tokens: Tokens, matches: Matches) -> Matches:
        """The matches, with each such form in its best supported sense, or left out."""
        forms = np.maximum(self._by_case.get(tokens.words.cased), self._by_letters.get(tokens.words.folded))
        at = np.flatnonzero((forms >= 0).take(tokens.kind))
        spans = matches.spans
        row = np.searchsorted(spans.first, at, "right") - 1
        first, stop, matched = (np.append(column, 0)[row] for column in spans)
        free, alone = stop <= at, (first == at) & (stop == at + 1) & (matched != BLOCKED)
        at, row, alone = at[free | alone], row[free | alone], alone[free | alone]
        if not len(at):
            return matches
        form = forms[tokens.kind[at]]
        support = self._from_neighbours(tokens, spans, at, form) + self._from_sentence(tokens, at, form)
        support += self._from_document(tokens, spans, at, form, support)
        support += self._usual[form]
        chosen = np.where(
            support.max(axis=1) >= _ENOUGH, self._concepts[form, support.argmax(axis=1)], _NOTHING
        )

        kept = np.ones(len(spans.first), bool)
        kept[row[alone & (chosen != _ITSELF)]] = False
        named = np.flatnonzero(chosen >= 0)
        others = self._concepts[form[named]]
        owners, ranks = np.nonzero((others >= 0) & (others != chosen[named, None]))
        found = Matches(Spans(at[named], at[named] + 1, chosen[named]), (owners, others[owners, ranks]))
        return matches.take(np.flatnonzero(kept)).merged(found)

    def _supported(self, form: np.ndarray, place: int, words: np.ndarray) -> np.ndarray:
        """Whether each word is a cue for each of its form's senses."""
        bits = np.maximum(self._cues.get(_cue_keys(form, place, words)), 0).astype(np.uint8)
        return np.unpackbits(bits[:, None], axis=1, count=_MOST_SENSES, bitorder="little").view(bool)

    def _from_neighbours(self, tokens: Tokens, spans: Spans, at: np.ndarray, form: np.ndarray) -> np.ndarray:
        supported = np.zeros((len(at), _MOST_SENSES), np.int16)
        codes = np.frombuffer(tokens.raw, np.uint8)
        for place, step in ((_BEFORE, -1), (_AFTER, 1)):
            reached, cued = np.ones(len(at), bool), np.zeros_like(supported)
            for distance in (1, 2):
                word = np.clip(at + step * distance, 0, len(tokens) - 1)
                gap = tokens.gap.take(at + step * distance + (step < 0), mode="clip")
                in_list = reached & lacks(gap, STOP)
                reached &= lacks(gap, BREAK ^ COLON)
                number = _IS_DIGIT.take(codes[tokens.start[word]])
                colon = has(gap, COLON) & lacks(gap, START) & ~number & (distance == 1)
                general = tokens.words.general.take(tokens.kind[word])
                for holds, cues, weight in (
                    (reached, general, _NEXT_TO_IT),
                    (reached & number, _NUMBER, _NEXT_TO_IT),
                    (colon, _COLON, _NEXT_TO_IT),
                    (in_list & self._in_disease(spans, word), _DISEASE, _BESIDE_A_DISEASE),
                ):
                    rows = np.flatnonzero(holds)
                    found = self._supported(form[rows], place, np.broadcast_to(cues, len(at))[rows])
                    cued[rows] = np.maximum(cued[rows], found * np.int16(weight))
                reached = in_list & has(tokens.shape[word], FUNCTION_WORD)
            supported += cued
        return supported

    def _in_disease(self, spans: Spans, words: np.ndarray) -> np.ndarray:
        row = np.searchsorted(spans.first, words, "right") - 1
        stop, concept = np.append(spans.stop, 0)[row], np.append(spans.value, BLOCKED)[row]
        return np.asarray((words < stop) & (concept != BLOCKED) & self._is_disease[concept])

    def _from_sentence(self, tokens: Tokens, at: np.ndarray, form: np.ndarray) -> np.ndarray:
        support = np.zeros((len(at), _MOST_SENSES), np.int16)
        for step in (-1, 1):
            words = at[:, None] + step * np.arange(1, _REACH + 1)
            gaps = tokens.gap.take(words + (step < 0), mode="clip")
            same_document = ~np.logical_or.accumulate(has(gaps, START), axis=1)
            same_sentence = ~np.logical_or.accumulate(has(gaps, STOP | ITEM), axis=1)
            weights = np.where(same_sentence, _SAME_SENTENCE, _NEARBY) * same_document
            general = tokens.words.general.take(tokens.kind.take(words, mode="clip"))
            cued = self._supported(np.repeat(form, _REACH), _NEAR, general.ravel())
            support += (cued.reshape(len(at), _REACH, _MOST_SENSES) * weights[:, :, None]).sum(
                axis=1, dtype=np.int16
            )
        return np.minimum(support, _NEXT_TO_IT - 1)

    def _from_document(
        self, tokens: Tokens, spans: Spans, at: np.ndarray, form: np.ndarray, support: np.ndarray
    ) -> np.ndarray:
        """A document supports the concepts that it names in full, or with a short form whose sense is plain."""
        documents, concepts = tokens.document[at], self._concepts[form]
        best = concepts[np.arange(len(at)), support.argmax(axis=1)]
        plain = (support.max(axis=1) >= _NEXT_TO_IT) & (best >= 0)
        written = spans.take(np.flatnonzero(np.isin(spans.value, concepts[concepts >= 0])))
        written = written.take(np.flatnonzero(positions_in(at, written.first) < 0))
        named = np.append(
            pair(tokens.document[written.first], written.value), pair(documents[plain], best[plain])
        )
        wanted = pair(np.repeat(documents, _MOST_SENSES), np.maximum(concepts, 0).ravel())
        found = positions_in(distinct(named), wanted).reshape(concepts.shape) >= 0
        return np.asarray((found & (concepts >= 0)) * np.int16(_NAMED_IN_FULL))


def _spelled_out(listed: str, groups: dict[str, str]) -> list[str]:
    return [
        word for each in listed.split() for word in (groups[each[1:]].split() if each[0] == "@" else [each])
    ]


def _table(forms: dict[str, int]) -> HashTable:
    return HashTable.build(hash_strings(list(forms)), np.array(list(forms.values()), np.int32))


def _cue_keys(form: np.ndarray, place: int | np.ndarray, words: np.ndarray) -> np.ndarray:
    return np.asarray((form * len(_PLACES) + place + 1).astype(np.uint64) * MIX + words)


def _cue_table(cues: dict[tuple[int, int, str], int], lexicon: Lexicon) -> HashTable:
    language = lexicon.language
    words = sorted({word for *_, word in cues})
    general = dict(zip(words, language.generalise(language.spell(words)), strict=True))
    merged: dict[tuple[int, int, str], int] = {}
    for (form, place, word), senses in cues.items():
        key = form, place, general[word]
        merged[key] = merged.get(key, 0) | senses
    forms, places, texts = zip(*merged, strict=True)
    keys = _cue_keys(np.array(forms), np.array(places), hash_strings(texts))
    return HashTable.build(keys, np.array(list(merged.values())))
