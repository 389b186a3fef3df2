"""Terms whose words a text reorders, inflects or sets apart: "nails were hypoplastic", "uterus enlargement".

Such a term is also stored under the sum of its words' roots, which is the same in any order.
"""

from collections.abc import Iterator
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

# Whether each item of a list surely shares words with a term, where it stands, and the sum of those words' roots.
_Items = tuple[np.ndarray, np.ndarray, np.ndarray]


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


def adjectives(tokens: Tokens, table: PhraseTable, in_term: np.ndarray) -> Spans:
    """The adjective of a one-word term: "ataxic", "microcephalic"."""
    kinds = np.flatnonzero(has(tokens.words.role, ADJECTIVE))
    values = np.full(len(tokens.words.role), -1)
    values[kinds] = table.phrases.get(tokens.words.root[kinds])
    at = np.flatnonzero((values >= 0).take(tokens.kind) & ~in_term)
    return Spans(at, at + 1, values[tokens.kind[at]])


def list_items(
    tokens: Tokens, table: PhraseTable, terms: Spans, conjunction: np.ndarray
) -> tuple[Spans, Spans]:
    """The other items of a list in which one term is written out: those that surely share its words, and those
    that may. `conjunction` marks each "and" and "or"."""
    conjunction = np.append(conjunction, False) & lacks(tokens.gap, BREAK ^ COMMA)
    sure, possible = [], []
    for is_sure, items, shared in (
        *_items_before(tokens, terms, conjunction),
        *_items_after(tokens, terms, conjunction),
    ):
        roots = _root(tokens, items)
        values = np.where(roots != 0, table.phrases.get(shared + roots), -1)
        found = Spans(items, items + 1, values)
        sure.append(found.take(np.flatnonzero((values >= 0) & is_sure)))
        possible.append(found.take(np.flatnonzero((values >= 0) & ~is_sure)))
    return Spans.joined(sure), Spans.joined(possible)


def _after_comma(tokens: Tokens, at: np.ndarray) -> np.ndarray:
    return np.asarray(tokens.gap[at] & BREAK == COMMA)


def _items_before(tokens: Tokens, terms: Spans, conjunction: np.ndarray) -> Iterator[_Items]:
    """As in "ear, eye and renal anomalies" and "small, low-set ears"."""
    joined = conjunction[terms.first - 1] & lacks(tokens.gap[terms.first], BREAK)
    rows = np.flatnonzero(joined | _after_comma(tokens, terms.first))
    first, stop, joined = terms.first[rows], terms.stop[rows], joined[rows]
    longer = np.flatnonzero(stop - first > 2)
    item = np.append(first - 1 - joined, (first - 1 - joined)[longer])
    shared = np.append(_sum_of_roots(tokens, first + 1, stop), _root(tokens, stop[longer] - 1))
    is_sure = np.append(joined, np.zeros(len(longer), bool))
    for _ in range(_LONGEST_LIST):
        yield is_sure, item, shared
        listed = _after_comma(tokens, item)
        is_sure, item, shared = is_sure[listed], item[listed] - 1, shared[listed]


def _items_after(tokens: Tokens, terms: Spans, conjunction: np.ndarray) -> Iterator[_Items]:
    """As in "anomalies of the skin, eyes or hair", "short hands and feet" and "cleft lip/palate"."""
    slashed = np.frombuffer(tokens.raw, np.uint8)[tokens.end[terms.stop - 1]] == ord("/")
    listed = slashed & lacks(tokens.gap[terms.stop], BREAK)
    before_slash = terms.take(np.flatnonzero(listed))
    shared = _sum_of_roots(tokens, before_slash.first, before_slash.stop - 1)
    yield np.zeros(len(shared), bool), before_slash.stop, shared
    terms = terms.take(np.flatnonzero(conjunction[terms.stop] | _after_comma(tokens, terms.stop)))
    at, shared = terms.stop, _sum_of_roots(tokens, terms.first, terms.stop - 1)
    linked = has(tokens.words.role.take(tokens.kind[terms.stop - 2]), LINKING)
    for _ in range(_LONGEST_LIST):
        last = conjunction[at]
        item = at + last + (last & conjunction.take(at + 1, mode="clip"))  # past "and/or" too
        rows = np.flatnonzero(
            (item < len(tokens)) & np.where(last, lacks(tokens.gap[item], BREAK), _after_comma(tokens, item))
        )
        rows = rows[ends_phrase(tokens, item[rows] + 1)]
        yield (linked & last)[rows], item[rows], shared[rows]
        rows = rows[~last[rows]]
        at, shared, linked = item[rows] + 1, shared[rows], linked[rows]


def _root(tokens: Tokens, at: np.ndarray) -> np.ndarray:
    return tokens.words.root.take(tokens.kind.take(at))


def _sum_of_roots(tokens: Tokens, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    owners, words = spread(first, stop - first)
    sums = np.zeros(len(first), np.uint64)
    np.add.at(sums, owners, _root(tokens, words))
    return sums
