"""Terms whose words a text reorders, inflects or sets apart: "nails were hypoplastic", "uterus enlargement".

Such a term is also stored under the sum of its words' roots, which is the same in any order.
"""

from typing import NamedTuple

import numpy as np

from medgraph._util.arrays import spread
from medgraph.extract.text.bits import has, lacks
from medgraph.extract.text.lexicon import ADJECTIVE, FUNCTION_WORD, LINKING, MODIFIER, NUMBER, VERB_LIKE
from medgraph.extract.text.phrases import PhraseTable, Spans
from medgraph.extract.text.tokens import BREAK, COMMA, DASH, Tokens

_LONGEST = 9  # words of the text
_MOST_SKIPPED = 2
_LONGEST_LIST = 5


class _Phrases(NamedTuple):
    """Stretches of text that may yet become a term, each with the sum of the roots that count."""

    first: np.ndarray
    keys: np.ndarray
    skipped: np.ndarray
    linked: np.ndarray  # whether it has passed a word such as "of" or "was"

    def take(self, rows: np.ndarray) -> "_Phrases":
        return _Phrases(*(column.take(rows) for column in self))


def paraphrases(tokens: Tokens, table: PhraseTable, in_term: np.ndarray) -> Spans:
    """With each key's value in `table`. `in_term` marks the words of terms as written, which are never skipped."""
    roots, role = tokens.words.root, tokens.words.role
    opens = table.beginnings.admits(roots) & lacks(role, LINKING)
    continues = opens | has(role, LINKING | MODIFIER | ADJECTIVE)
    goes_on = np.append(continues.take(tokens.kind), False) & lacks(tokens.gap, BREAK)
    first = np.flatnonzero(opens.take(tokens.kind) & goes_on[1:])
    phrases = _Phrases(
        first, roots.take(tokens.kind.take(first)), np.zeros(len(first), np.int8), np.zeros(len(first), bool)
    )
    found = []
    for length in range(2, _LONGEST + 1):
        at = phrases.first + length - 1
        kinds = tokens.kind.take(at)
        roles, keys = role.take(kinds), phrases.keys + roots.take(kinds)
        rows = np.flatnonzero(table.beginnings.admits(keys) & lacks(roles, LINKING))
        grown = phrases._replace(keys=keys).take(rows)
        found.append(_whole_terms(tokens, table, grown, length))

        linking = phrases.take(np.flatnonzero(has(roles, LINKING)))
        linking.linked[:] = True
        describes = has(roles, MODIFIER) | (has(roles, ADJECTIVE) & ~in_term.take(at))
        skipping = phrases.take(np.flatnonzero(describes & (phrases.skipped < _MOST_SKIPPED)))
        skipping.skipped[:] += 1
        phrases = _Phrases(*map(np.concatenate, zip(grown, linking, skipping, strict=True)))
        phrases = phrases.take(np.flatnonzero(goes_on.take(phrases.first + length)))
        if not len(phrases.first):
            break
    return Spans.joined(found)


def _whole_terms(tokens: Tokens, table: PhraseTable, phrases: _Phrases, length: int) -> Spans:
    """After "of" or "was", a term must end its phrase: "pain in the chest tube" is no chest pain."""
    values = table.phrases.get(phrases.keys)
    rows = np.flatnonzero(values >= 0)
    found = Spans(phrases.first[rows], phrases.first[rows] + length, values[rows])
    return found.take(np.flatnonzero(~phrases.linked[rows] | ends_phrase(tokens, found.stop)))


def ends_phrase(tokens: Tokens, stop: np.ndarray) -> np.ndarray:
    kinds = tokens.kind.take(stop, mode="clip")
    no_noun = has(tokens.words.shape.take(kinds), FUNCTION_WORD | NUMBER)
    no_noun |= has(tokens.words.role.take(kinds), LINKING | VERB_LIKE)
    return np.asarray(has(tokens.gap[stop], BREAK) | (no_noun & lacks(tokens.gap[stop], DASH)))


def shared_words(tokens: Tokens, table: PhraseTable, terms: Spans, conjunction: np.ndarray) -> Spans:
    """The other items of a list in which one term is written out. `conjunction` marks each word that is one."""
    conjunction = np.append(conjunction, False) & lacks(tokens.gap, BREAK ^ COMMA)
    terms = terms.take(np.flatnonzero(terms.stop - terms.first > 1))
    before = terms.take(np.flatnonzero(conjunction[terms.first - 1] & lacks(tokens.gap[terms.first], BREAK)))
    after = terms.take(np.flatnonzero(conjunction[terms.stop] & lacks(tokens.gap[terms.stop], BREAK)))
    items, keys = map(
        np.concatenate, zip(*_items_before(tokens, before), _item_after(tokens, after), strict=True)
    )
    values = table.phrases.get(keys)
    return Spans(items, items + 1, values).take(np.flatnonzero(values >= 0))


def _items_before(tokens: Tokens, terms: Spans) -> list[tuple[np.ndarray, np.ndarray]]:
    """The text "ear, eye and renal anomalies" holds ear anomalies and eye anomalies."""
    item, shared, found = terms.first - 2, _sum_of_roots(tokens, terms.first + 1, terms.stop), []
    for _ in range(_LONGEST_LIST):
        found.append((item, shared + _root(tokens, item)))
        listed = tokens.gap[item] & BREAK == COMMA
        item, shared = item[listed] - 1, shared[listed]
    return found


def _item_after(tokens: Tokens, terms: Spans) -> tuple[np.ndarray, np.ndarray]:
    """The text "hypopigmentation of the skin or hair" holds hypopigmentation of the hair."""
    terms = terms.take(np.flatnonzero(lacks(tokens.gap[terms.stop + 1], BREAK)))
    after_link = has(tokens.words.role.take(tokens.kind[terms.stop - 2]), LINKING)
    terms = terms.take(np.flatnonzero(after_link & ends_phrase(tokens, terms.stop + 2)))
    return terms.stop + 1, _sum_of_roots(tokens, terms.first, terms.stop - 1) + _root(tokens, terms.stop + 1)


def _root(tokens: Tokens, at: np.ndarray) -> np.ndarray:
    return tokens.words.root.take(tokens.kind.take(at))


def _sum_of_roots(tokens: Tokens, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    owners, words = spread(first, stop - first)
    sums = np.zeros(len(first), np.uint64)
    np.add.at(sums, owners, _root(tokens, words))
    return sums
