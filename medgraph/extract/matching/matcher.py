"""From words to concepts: the longest term wins, and case, spelling and context choose its meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from medgraph._util.arrays import distinct, hash_strings, positions_in, run_starts, spread
from medgraph.extract.matching.abbreviations import defined_short_forms
from medgraph.extract.matching.credibility import credible
from medgraph.extract.matching.paraphrases import adjectives, list_items, paraphrases
from medgraph.extract.matching.rearrangements import Rearranged, Rearranger
from medgraph.extract.text.bits import has, lacks
from medgraph.extract.text.lexicon import CAPITALS, TITLE
from medgraph.extract.text.phrases import Spans, leftmost_longest
from medgraph.extract.text.tokens import BREAK, Tokens
from medgraph.extract.vocabulary import terms
from medgraph.extract.vocabulary.terms import BLOCKED, TermTable
from medgraph.ontology.hierarchy import Hierarchy, pair, unpair

# A candidate's score: each of these outweighs all below it, down to the term's standing.
_EXACT, _CURATED, _LITERAL, _SUPPORT = 512, 256, 128, 16
_AS_WRITTEN = 4096  # marks a term that was not rearranged, and gives no advantage
_LIST_ITEM = _EXACT + _LITERAL + 4 * _SUPPORT  # in "colon and breast cancer", the cancer beats the colon
_CONTEXT_HOPS = 2
_ALSO_ACRONYMS = hash_strings(["ms", "mr"])
(_NON,) = hash_strings(["non"])
_CONJUNCTIONS = hash_strings(["and", "or"])


class Matches(NamedTuple):
    spans: Spans  # in text order, with the concept as value
    rivals: tuple[np.ndarray, np.ndarray]  # a row of `spans`, and another concept that it could mean

    def take(self, rows: np.ndarray) -> "Matches":
        renumbered = np.full(len(self.spans.first), -1)
        renumbered[rows] = np.arange(len(rows))
        owners = renumbered[self.rivals[0]]
        return Matches(self.spans.take(rows), (owners[owners >= 0], self.rivals[1][owners >= 0]))

    def merged(self, others: "Matches") -> "Matches":
        """In text order. Where two begin together, ours comes first."""
        spans = Spans.joined([self.spans, others.spans])
        owners = np.append(self.rivals[0], others.rivals[0] + len(self.spans.first))
        both = Matches(spans, (owners, np.append(self.rivals[1], others.rivals[1])))
        return both.take(np.argsort(spans.first, kind="stable"))

    def only(self, allowed: np.ndarray | None) -> "Matches":
        """Without the blocked phrases, and the concepts that are not allowed."""
        concepts = self.spans.value
        return self.take(np.flatnonzero((concepts != BLOCKED) & (allowed is None or allowed[concepts])))


class _Candidates(NamedTuple):
    spans: Spans  # with the concept as value
    score: np.ndarray

    def take(self, rows: np.ndarray) -> "_Candidates":
        return _Candidates(self.spans.take(rows), self.score[rows])

    def where(self, wanted: np.ndarray) -> "_Candidates":
        return self if wanted.all() else self.take(np.flatnonzero(wanted))


def _joined(parts: Sequence[_Candidates]) -> _Candidates:
    spans, scores = zip(*parts, strict=True)
    return _Candidates(Spans.joined(spans), np.concatenate(scores))


@dataclass(frozen=True)
class Matcher:
    """Both masks are over concepts. `allowed` settles an ambiguity and never shortens a match; the
    loaded terms of a `silenced` concept are no terms."""

    tables: Sequence[TermTable]
    rearranger: Rearranger
    titles: np.ndarray  # hashes of words such as "Dr"
    hierarchy: Hierarchy
    allowed: np.ndarray | None = None
    silenced: np.ndarray | None = None

    def outermost(self, tokens: Tokens) -> Matches:
        found = _without_outgrown(self._candidates(tokens, nested=False), len(tokens))
        return Matches(*_disambiguate(tokens, _longest(found, len(tokens)), self.hierarchy, self.allowed))

    def inside(self, tokens: Tokens, outer: Spans) -> Matches:
        """The terms of other concepts within the spans, which must be in text order and not overlap."""
        found = self._candidates(tokens, nested=True)
        first, stop, concept = found.spans
        around = np.searchsorted(outer.first, first, "right") - 1
        low, high, named = (np.append(column, 0)[around] for column in outer)
        # "Non-Hodgkin lymphoma" holds no Hodgkin lymphoma.
        denied = (tokens.words.folded.take(tokens.kind[first - 1]) == _NON) & (first > low)
        found = found.where((stop <= high) & (stop - first < high - low) & (concept != named) & ~denied)
        inner = Matches(*_disambiguate(tokens, found, self.hierarchy, self.allowed))
        # Of several wordings of one concept within a span, the first and longest serves.
        around = np.searchsorted(outer.first, inner.spans.first, "right")
        return inner.take(np.sort(np.unique(pair(around, inner.spans.value + 1), return_index=True)[1]))

    def _candidates(self, tokens: Tokens, nested: bool) -> _Candidates:
        written = _joined([_as_written(tokens, table) for table in self.tables])
        reordered = self.rearranger.apply(tokens)
        parts = [written, *(part for table in self.tables for part in _rearranged(reordered, table))]
        parts += _paraphrased(tokens, self.tables, written.spans, nested)
        found = _joined(parts)
        if self.silenced is not None:
            found = found.where(
                ~self.silenced[found.spans.value] | (found.score & terms.STANDING >= terms.CURATED)
            )
        return _without_names(tokens, _without_blocked_terms(found, len(tokens)), self.titles)


def _paraphrased(
    tokens: Tokens, tables: Sequence[TermTable], written: Spans, nested: bool
) -> list[_Candidates]:
    """A paraphrase may take in terms that are written out, but may not be one or cut through one."""
    size = len(tokens)
    in_term, joined = np.zeros(size, bool), np.zeros(size + 1, bool)  # `joined`: to the word before
    in_term[written.first] = True
    longer = written.take(np.flatnonzero(written.stop - written.first > 1))
    joined[spread(longer.first + 1, longer.stop - longer.first - 1)[1]] = True
    in_term |= joined[:-1]
    taken = np.sort(pair(longer.first, longer.stop))
    conjunction = np.isin(tokens.words.folded, _CONJUNCTIONS).take(tokens.kind)
    parts = []
    for table in tables:
        found = paraphrases(tokens, table.table, in_term)
        sure, possible = list_items(tokens, table.table, found, conjunction)
        whole = nested | (~joined[found.first] & ~joined[found.stop])
        found = found.take(np.flatnonzero(whole & (positions_in(taken, pair(found.first, found.stop)) < 0)))
        single = Spans.joined(
            [possible.take(~in_term[possible.first]), adjectives(tokens, table.table, in_term)]
        )
        for spans, bonus in ((found, 0), (single, 0), (sure, _LIST_ITEM - _SUPPORT)):
            owners, entries = table.entries(spans.value)
            meant = spans.take(owners)._replace(value=table.concept[entries])
            parts.append(_Candidates(meant, (table.traits[entries] + bonus).astype(np.int16)))
    return parts


def _without_blocked_terms(found: _Candidates, size: int) -> _Candidates:
    """A blocked term is no term, so shorter ones inside it may match. Any other blocked phrase hides them."""
    first, stop, concept = found.spans
    begins_block = np.zeros(size, bool)
    begins_block[first[concept == BLOCKED]] = True
    rows = np.flatnonzero(begins_block.take(first))
    spans, blocks = pair(first[rows], stop[rows]), concept[rows] == BLOCKED
    standing = found.score[rows] & terms.STANDING
    # The language's own blocks spare a curator's synonym, and the "drug" of "drug and alcohol abuse".
    spared = (standing == terms.CURATED) | lacks(found.score[rows], _AS_WRITTEN)
    spared &= ~np.isin(spans, spans[standing == terms.CURATED_BLOCK])
    kept = np.ones(len(first), bool)
    kept[rows] = spared | ~np.isin(spans, np.intersect1d(spans[blocks], spans[~blocks]))
    return found.where(kept)


def _without_names(tokens: Tokens, found: _Candidates, titles: np.ndarray) -> _Candidates:
    """A capitalised word after a title is a person: "Dr. Hodgkin". "MS" and "MR" are titles only as "Ms" and "Mr"."""
    at = np.flatnonzero(np.isin(tokens.words.folded, titles).take(tokens.kind[:-1]))
    acronym = has(tokens.shape[at], CAPITALS) & np.isin(tokens.words.folded[tokens.kind[at]], _ALSO_ACRONYMS)
    at = at[~acronym & has(tokens.shape[at], TITLE | CAPITALS) & has(tokens.shape[at + 1], TITLE | CAPITALS)]
    names = np.zeros(len(tokens), bool)
    names[at[lacks(tokens.gap[at + 1], BREAK)] + 1] = True
    return found.where(~names[found.spans.first]) if len(at) else found


def _without_outgrown(found: _Candidates, size: int) -> _Candidates:
    """A term yields to a longer one that begins at its last word: "three-vessel coronary artery disease"."""
    first, stop, _ = found.spans
    lengths = stop - first
    rows = np.flatnonzero((lengths > 1) & has(found.score, _AS_WRITTEN))
    longest = np.zeros(size, np.int8)
    np.maximum.at(longest, first[rows], lengths[rows].astype(np.int8))
    kept = np.ones(len(lengths), bool)
    kept[rows] = longest[stop[rows] - 1] <= lengths[rows]
    return found.where(kept)


def _longest(found: _Candidates, size: int) -> _Candidates:
    """Every meaning of the spans that reading from the left keeps."""
    first, stop, _ = found.spans
    chosen = leftmost_longest(first, stop)
    stop_at = np.zeros(size, np.intp)
    stop_at[first[chosen]] = stop[chosen]
    return found.where(stop_at[first] == stop)


def with_short_forms(tokens: Tokens, matches: Matches) -> Matches:
    """A short form that the text defines wins over the vocabulary's meaning of it."""
    merged = Spans.joined([matches.spans, defined_short_forms(tokens, matches.spans)])
    return Matches(merged, matches.rivals).take(leftmost_longest(merged.first, merged.stop))


def _as_written(tokens: Tokens, table: TermTable) -> _Candidates:
    found = table.table.find(tokens, tokens.words.general)
    owners, entries = table.entries(found.value)
    first, stop, traits = found.first.take(owners), found.stop.take(owners), table.traits.take(entries)
    written = terms.exact_keys(tokens, found.first, found.stop).take(owners)
    exactness = terms.exactness(table.exact.take(entries), written)
    exact, standing = exactness > 0, traits & terms.STANDING
    score = _score(standing) + exact * np.int16(_EXACT) + (exactness > 1) * np.int16(_LITERAL) + _AS_WRITTEN
    valid = (exact | (standing < terms.BUILT_IN_BLOCK)) & credible(tokens, first, stop, traits, exact)
    return _Candidates(Spans(first, stop, table.concept.take(entries)), score).where(valid)


def _score(standing: np.ndarray) -> np.ndarray:
    return np.asarray(standing + (standing >= terms.CURATED) * np.int16(_CURATED))


def _rearranged(reordered: list[Rearranged], table: TermTable) -> list[_Candidates]:
    parts, phrases = [], table.table.phrases
    for keys, first, stop, witnesses in reordered:
        rows = np.flatnonzero(table.table.beginnings.admits(keys))
        if witnesses is not None:
            rows = rows[phrases.get(witnesses[rows]) >= 0]
        entries = phrases.get(keys[rows])
        rows, entries = rows[entries >= 0], entries[entries >= 0]
        traits = table.traits[entries]
        score = _score(traits)
        if witnesses is not None:
            score += _LIST_ITEM
        plain = (traits >= terms.SYNONYM) & (traits <= terms.CURATED)
        parts.append(_Candidates(Spans(first[rows], stop[rows], table.concept[entries]), score).where(plain))
    return parts


def _disambiguate(
    tokens: Tokens, found: _Candidates, hierarchy: Hierarchy, allowed: np.ndarray | None
) -> tuple[Spans, tuple[np.ndarray, np.ndarray]]:
    found = found.take(np.argsort(pair(found.spans.first, len(tokens) - found.spans.stop), kind="stable"))
    new_span = run_starts(found.spans.first, found.spans.stop)
    firsts, span = np.flatnonzero(new_span), new_span.cumsum() - 1
    spans = found.spans.take(firsts)
    contested = np.zeros(len(firsts), bool)
    contested[span[found.spans.value != spans.value[span]]] = True
    rows = np.flatnonzero(contested[span])
    span, concept, score = (
        span[rows],
        found.spans.value[rows],
        found.score[rows].astype(np.int32) % _AS_WRITTEN,
    )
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
    owners, named = unpair(distinct(pair(clear_documents[relevant], clear_concepts[relevant])))
    nearby_rows, nearby = _near(named, hierarchy)[:2]
    surroundings = distinct(pair(owners[nearby_rows], nearby))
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
