"""From words to concepts: the longest term wins, and case, spelling and context choose its meaning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from medgraph._util.arrays import distinct, positions_in, run_starts, spread
from medgraph.extract.matching.abbreviations import defined_short_forms
from medgraph.extract.matching.rearrangements import Rearranged
from medgraph.extract.text.lexicon import CAPITALS, ENGLISH, FREQUENT, FUNCTION_WORD, LOWER, NUMBER, TITLE
from medgraph.extract.text.phrases import Spans, leftmost_longest
from medgraph.extract.text.tokens import BREAK, STOP, Tokens
from medgraph.extract.vocabulary import terms
from medgraph.extract.vocabulary.terms import BLOCKED, TermTable
from medgraph.ontology.hierarchy import Hierarchy, pair, unpair

# A candidate's score: each of these outweighs all below it, down to the term's standing.
_EXACT, _CURATED, _LITERAL, _SUPPORT = 256, 128, 64, 8
_CONTEXT_HOPS = 2


class Matches(NamedTuple):
    spans: Spans  # in text order, with the concept as value
    rivals: tuple[np.ndarray, np.ndarray]  # a row of `spans`, and another concept that it could mean

    def take(self, rows: np.ndarray) -> "Matches":
        renumbered = np.full(len(self.spans.first), -1)
        renumbered[rows] = np.arange(len(rows))
        owners = renumbered[self.rivals[0]]
        return Matches(self.spans.take(rows), (owners[owners >= 0], self.rivals[1][owners >= 0]))

    def only(self, allowed: np.ndarray | None) -> "Matches":
        """Without the blocked phrases, and the concepts that are not allowed."""
        concepts = self.spans.value
        return self.take(np.flatnonzero((concepts != BLOCKED) & (allowed is None or allowed[concepts])))


class _Candidates(NamedTuple):
    first: np.ndarray
    stop: np.ndarray
    concept: np.ndarray
    score: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["_Candidates"]) -> "_Candidates":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: np.ndarray) -> "_Candidates":
        return _Candidates(*(column[rows] for column in self))


def match_terms(
    tokens: Tokens,
    reordered: list[Rearranged],
    hierarchy: Hierarchy,
    tables: Sequence[TermTable],
    allowed: np.ndarray | None = None,
    silenced: np.ndarray | None = None,
) -> Matches:
    """Both masks are over concepts. `allowed` settles an ambiguity and never shortens a match; the
    loaded terms of a `silenced` concept are no terms."""

    def admitted(parts: list[_Candidates]) -> _Candidates:
        found = _Candidates.joined(parts)
        if silenced is not None:
            exempt = (found.score & _CURATED > 0) | (found.concept == BLOCKED)
            found = found.take(np.flatnonzero(~silenced[found.concept] | exempt))
        return _without_blocked_terms(found, len(tokens))

    as_written = _without_outgrown(admitted([_candidates(tokens, table) for table in tables]), len(tokens))
    found = admitted([as_written, *(part for table in tables for part in _rearranged(reordered, table))])
    chosen = leftmost_longest(found.first, found.stop)
    stop_at = np.zeros(len(tokens), np.intp)
    stop_at[found.first[chosen]] = found.stop[chosen]
    longest = np.flatnonzero(stop_at[found.first] == found.stop)
    return Matches(*_disambiguate(tokens, found.take(longest), hierarchy, allowed))


def _without_blocked_terms(found: _Candidates, size: int) -> _Candidates:
    """A blocked term is no term, so shorter ones inside it may match. Any other blocked phrase hides them."""
    blocked = found.concept == BLOCKED
    begins_block = np.zeros(size, bool)
    begins_block[found.first[blocked]] = True
    rows = np.flatnonzero(begins_block.take(found.first))
    spans, blocks = pair(found.first[rows], found.stop[rows]), blocked[rows]
    curated = found.score[rows] & _CURATED > 0
    # A curator's synonym outranks the language's own blocks, and yields only to a curator's block.
    spared = ~blocks & curated & ~np.isin(spans, spans[blocks & curated])
    kept = np.ones(len(blocked), bool)
    kept[rows] = spared | ~np.isin(spans, np.intersect1d(spans[blocks], spans[~blocks]))
    return found.take(np.flatnonzero(kept))


def _without_outgrown(found: _Candidates, size: int) -> _Candidates:
    """A term yields to a longer one that begins at its last word: "three-vessel coronary artery disease"."""
    lengths = found.stop - found.first
    rows = np.flatnonzero(lengths > 1)
    longest = np.zeros(size, np.int8)
    np.maximum.at(longest, found.first[rows], lengths[rows].astype(np.int8))
    kept = np.ones(len(lengths), bool)
    kept[rows] = longest[found.stop[rows] - 1] <= lengths[rows]
    return found.take(np.flatnonzero(kept))


def with_short_forms(tokens: Tokens, matches: Matches) -> Matches:
    """A short form that the text defines wins over the vocabulary's meaning of it."""
    merged = Spans.joined([matches.spans, defined_short_forms(tokens, matches.spans)])
    return Matches(merged, matches.rivals).take(leftmost_longest(merged.first, merged.stop))


def _candidates(tokens: Tokens, table: TermTable) -> _Candidates:
    found = table.table.find(tokens, tokens.words.general)
    owners, entries = table.entries(found.value)
    first, stop, traits = found.first.take(owners), found.stop.take(owners), table.traits.take(entries)
    written = terms.exact_keys(tokens, found.first, found.stop).take(owners)
    exactness = terms.exactness(table.exact.take(entries), written)
    exact, standing = exactness > 0, traits & terms.STANDING
    score = standing + exact * np.int16(_EXACT) + (standing >= terms.CURATED) * np.int16(_CURATED)
    score += (exactness > 1) * np.int16(_LITERAL)
    concept = table.concept.take(entries)
    valid = exact | (concept != BLOCKED)
    suspect = tokens.shape.take(first) & (CAPITALS | FUNCTION_WORD) > 0
    doubtful = np.flatnonzero((traits > terms.STANDING) | (standing <= terms.MINOR_NAME) | suspect)
    valid[doubtful] &= _credible(tokens, first[doubtful], stop[doubtful], traits[doubtful], exact[doubtful])
    return _Candidates(first, stop, concept, score).take(np.flatnonzero(valid))


def _credible(
    tokens: Tokens, first: np.ndarray, stop: np.ndarray, traits: np.ndarray, exact: np.ndarray
) -> np.ndarray:
    """Whether the text's case and punctuation bear out a term that everyday words could imitate."""
    head, tail = tokens.shape[first], tokens.shape[stop - 1]
    size = tokens.end[stop - 1] - tokens.start[first]
    single, closed = stop - first == 1, tokens.gap[stop] & BREAK > 0
    standing = traits & terms.STANDING
    minor = standing <= terms.MINOR_NAME

    before = np.where(tokens.gap[first] & STOP > 0, NUMBER, tokens.shape.take(first - 1, mode="clip"))
    after = np.where(tokens.gap[stop] & STOP > 0, NUMBER, tokens.shape.take(stop, mode="clip"))
    shouted = ((before | after) & (LOWER | TITLE) == 0) & ((before | after) & CAPITALS > 0)
    everyday = (head & FUNCTION_WORD > 0) | (head & FREQUENT > 0) & (size > 2)
    as_written = (head & (LOWER | TITLE) == 0) & ~(single & shouted & everyday)
    unmistakable = (size > 2) & (head & (ENGLISH | FUNCTION_WORD) == 0) & (standing > terms.MINOR_NAME)
    acronym = exact & (as_written | unmistakable) & ~(minor & (size <= 4))

    # Three capitals amid lower case are an acronym, not the word that they spell: "RUE" is no herb.
    spelled_out = (
        single & (size <= 3) & (head & (CAPITALS | FREQUENT) == CAPITALS) & ((before | after) & LOWER > 0)
    )
    word = ~spelled_out | (standing >= terms.LISTED_ALTERNATIVE)
    word &= (
        ~single | (head & FUNCTION_WORD == 0) | (standing >= terms.CURATED)
    )  # "will" is no singular of "Wills"
    credible = np.where(traits & terms.ACRONYM > 0, acronym, word)
    credible &= (traits & terms.CAPITAL_FIRST == 0) | (head & CAPITALS > 0) & (tokens.gap[first] & STOP == 0)
    credible &= (traits & terms.CAPITAL_LAST == 0) | (tail & CAPITALS > 0) | closed
    credible &= (traits & terms.SYMBOL == 0) | (head & (TITLE | FUNCTION_WORD) == TITLE)
    credible &= (traits & terms.INVERTED == 0) | closed | (standing >= terms.CURATED)
    # A rare record's trade name or code that is also a word or very short: "Today", "Pab", "Pain-Free".
    word_like = (head & ENGLISH > 0) & (standing == terms.MINOR_SYNONYM) | (head & FREQUENT > 0) | (size <= 4)
    phrase_like = minor & (stop - first == 2) & (head & tail & FREQUENT > 0)
    return credible & ~(minor & single & (word_like | ~exact)) & ~phrase_like


def _rearranged(reordered: list[Rearranged], table: TermTable) -> list[_Candidates]:
    parts, phrases = [], table.table.phrases
    for keys, first, stop, witnesses in reordered:
        rows = np.flatnonzero(table.table.beginnings.admits(keys))
        if witnesses is not None:
            rows = rows[phrases.get(witnesses[rows]) >= 0]
        entries = phrases.get(keys[rows])
        rows, entries = rows[entries >= 0], entries[entries >= 0]
        traits = table.traits[entries].astype(np.int16)
        score = traits + (traits == terms.CURATED) * np.int16(_CURATED)
        if witnesses is not None:  # in "colon and breast cancer", the cancer beats the colon
            score += _EXACT + _LITERAL + 4 * _SUPPORT
        plain = np.flatnonzero((traits >= terms.SYNONYM) & (traits <= terms.CURATED))
        plain = plain[table.concept[entries[plain]] != BLOCKED]
        parts.append(_Candidates(first[rows], stop[rows], table.concept[entries], score).take(plain))
    return parts


def _disambiguate(
    tokens: Tokens, found: _Candidates, hierarchy: Hierarchy, allowed: np.ndarray | None
) -> tuple[Spans, tuple[np.ndarray, np.ndarray]]:
    found = found.take(np.argsort(found.first, kind="stable"))
    new_span = run_starts(found.first)
    firsts, span = np.flatnonzero(new_span), new_span.cumsum() - 1
    spans = Spans(found.first[firsts], found.stop[firsts], found.concept[firsts])
    contested = np.zeros(len(firsts), bool)
    contested[span[found.concept != spans.value[span]]] = True
    rows = np.flatnonzero(contested[span])
    span, concept, score = span[rows], found.concept[rows], found.score[rows].astype(np.int32)
    if allowed is not None:
        score += allowed[concept] * 2 * _EXACT
    if not len(rows):
        return spans, (span, concept)

    # Only a candidate that is as exact and as curated as the best can win by context.
    tier = score // _LITERAL
    starts = np.flatnonzero(run_starts(span))
    level = tier == np.repeat(np.maximum.reduceat(tier, starts), np.diff(starts, append=len(span)))
    open_to_context = np.flatnonzero(level & (score & terms.STANDING >= terms.SYNONYM))
    clear = spans.take(np.flatnonzero(~contested & (spans.value != BLOCKED)))
    documents = tokens.document[spans.first[span[open_to_context]]]
    support = _support(
        documents, concept[open_to_context], tokens.document[clear.first], clear.value, hierarchy
    )
    score[open_to_context] += support * _SUPPORT

    order = np.lexsort([concept, -score, span])
    span, concept = span[order], concept[order]
    best = run_starts(span)
    spans.value[span[best]] = concept[best]
    others = concept != spans.value[span]
    return spans, unpair(distinct(pair(span[others], concept[others])))


def _support(
    documents: np.ndarray,
    concepts: np.ndarray,
    clear_documents: np.ndarray,
    clear_concepts: np.ndarray,
    hierarchy: Hierarchy,
) -> np.ndarray:
    """How near each candidate lies to a concept that its document names plainly: 3 if it is one, to 0."""
    relevant = positions_in(distinct(documents), clear_documents) >= 0
    holders, named = unpair(distinct(pair(clear_documents[relevant], clear_concepts[relevant])))
    nearby_rows, nearby = _near(named, hierarchy)[:2]
    surroundings = distinct(pair(holders[nearby_rows], nearby))
    rows, reached, hops = _near(concepts, hierarchy)
    met = positions_in(surroundings, pair(documents[rows], reached)) >= 0
    support = np.zeros(len(concepts), np.int32)
    np.maximum.at(support, rows[met], _CONTEXT_HOPS + 1 - hops[met].astype(np.int32))
    return support


def _near(concepts: np.ndarray, hierarchy: Hierarchy) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    wanted, which = np.unique(concepts, return_inverse=True)
    owners, ancestors, hops = hierarchy.ancestors(wanted, _CONTEXT_HOPS)
    order = np.argsort(owners, kind="stable")
    counts = np.bincount(owners, minlength=len(wanted))
    rows, positions = spread((counts.cumsum() - counts)[which], counts[which])
    return rows, ancestors[order][positions], hops[order][positions]
