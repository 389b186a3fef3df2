"""Short forms that a text defines for itself, as in "mitral stenosis (MS)" or "MS (mitral stenosis)"."""

import numpy as np

from medgraph._util.arrays import MIX, HashTable, distinct, positions_in
from medgraph.extract.text.lexicon import CAPITALS, LOWER, NUMBER, TITLE
from medgraph.extract.text.phrases import Spans, extend, span_keys
from medgraph.extract.text.tokens import CLOSE, COMMA, DASH, OPEN, STOP, Tokens
from medgraph.extract.vocabulary.terms import BLOCKED

_MOST_WORDS = 3
_SHORTEST, _LONGEST = 2, 10


def defined_short_forms(tokens: Tokens, mentions: Spans) -> Spans:
    """Each use of a defined short form, with its long form's concept, or BLOCKED where that has none."""
    first, stop, concepts = Spans.joined(
        [_after_long_form(tokens, mentions), _before_long_form(tokens, mentions)]
    )
    cased = tokens.words.cased
    openers = positions_in(distinct(cased[tokens.kind[first]]), cased) >= 0
    at = np.flatnonzero(openers.take(tokens.kind))
    meanings = HashTable.build(
        _in_document(tokens, span_keys(tokens, cased, first, stop), first), concepts + 1
    )
    keys, uses = cased[tokens.kind[at]], []
    for length in range(1, _MOST_WORDS + 1):
        found = meanings.get(_in_document(tokens, keys, at))
        uses.append(Spans(at[found >= 0], at[found >= 0] + length, found[found >= 0] - 1))
        goes_on = tokens.gap[at + length] & ~np.uint16(DASH) == 0
        at = at[goes_on]
        keys = extend(keys[goes_on], cased[tokens.kind[at + length]])
    return Spans.joined(uses)


def _in_document(tokens: Tokens, keys: np.ndarray, at: np.ndarray) -> np.ndarray:
    return keys + tokens.document[at].astype(np.uint64) * MIX


def _after_long_form(tokens: Tokens, mentions: Spans) -> Spans:
    first, stop, long_first = _definitions(tokens)
    rows = positions_in(mentions.stop, first)
    concepts = np.append(mentions.value, BLOCKED)[rows]
    # A term that merely ends the long form is too broad, unless it makes up most of it.
    covered = first - np.append(mentions.first, 0)[rows]
    concepts[covered * 2 < first - long_first] = BLOCKED
    return Spans(first, stop, concepts)


def _before_long_form(tokens: Tokens, mentions: Spans) -> Spans:
    """A word in capitals, before a mention that fills its brackets and spells it out."""
    long = mentions.take(np.flatnonzero(tokens.gap[mentions.first] & (OPEN | STOP) == OPEN))
    at = long.first - 1
    likely = (tokens.gap[long.stop] & CLOSE > 0) & (tokens.shape[at] & CAPITALS > 0)
    long = long.take(np.flatnonzero(likely & (tokens.end[at] - tokens.start[at] >= _SHORTEST)))
    pairs = zip(tokens.quote(long.first - 1, long.first), tokens.quote(long.first, long.stop), strict=True)
    spelled = [len(text) > len(short) and _long_form_start(short, text) == 0 for short, text in pairs]
    return Spans(long.first - 1, long.first, long.value).take(np.flatnonzero(spelled))


def _definitions(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Bracketed short forms (first and stop word), and the first word of the long form before each."""
    gap = tokens.gap
    first = np.flatnonzero(gap[:-1] & (OPEN | STOP) == OPEN)
    stop = first + 1
    for _ in range(_MOST_WORDS - 1):
        stop += gap[stop] & ~np.uint16(DASH) == 0
    size = tokens.end[stop - 1] - tokens.start[first]
    ends = tokens.shape[first], tokens.shape[stop - 1]
    capitals = (ends[0] & (LOWER | TITLE | NUMBER) == 0) | (ends[1] & (LOWER | TITLE | NUMBER) == 0)
    capitals |= (ends[0] & TITLE > 0) & (size <= 4)
    likely = capitals & (gap[stop] & (CLOSE | COMMA | STOP) > 0) & (size >= _SHORTEST) & (size <= _LONGEST)
    first, stop, size = first[likely], stop[likely], size[likely]

    sentences = np.flatnonzero(gap & STOP > 0)
    earliest = np.maximum(
        first - np.minimum(size + 5, size * 2), sentences[np.searchsorted(sentences, first) - 1]
    )
    pairs = zip(tokens.quote(first, stop), tokens.quote(earliest, first), strict=True)
    offsets = np.array([_long_form_start(short, before) for short, before in pairs], np.intp)
    long_first = np.searchsorted(tokens.start, tokens.start[earliest] + offsets, "right") - 1
    return first[offsets >= 0], stop[offsets >= 0], long_first[offsets >= 0]


def _long_form_start(short: str, before: str) -> int:
    """Schwartz and Hearst's rule: the letters appear in order, and the first begins a word. Else -1."""
    letters = [letter for letter in short.removesuffix("s").lower() if letter.isalpha()]
    before = before.lower()
    place = len(before)
    for letter in letters[:0:-1]:
        if (place := before.rfind(letter, 0, place)) < 0:
            return -1
    while letters and (place := before.rfind(letters[0], 0, place)) >= 0:
        if not (place and before[place - 1].isalpha()):
            return place
    return -1
