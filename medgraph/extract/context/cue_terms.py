"""Terms that hold a cue. HPO has "Family history", and SNOMED CT "No cough" and "No evidence of"."""

import numpy as np

from medgraph._util.arrays import positions_in, spread
from medgraph.extract.context.cues import CueFinder
from medgraph.extract.context.kinds import ConceptKinds
from medgraph.extract.matching.finder import ConceptFinder
from medgraph.extract.matching.matcher import Matches
from medgraph.extract.text.bits import lacks
from medgraph.extract.text.language import fold
from medgraph.extract.text.phrases import Spans, leftmost_longest
from medgraph.extract.text.tokens import DASH, Tokens, tokenise


class CueTerms:
    """Gives such a term's words back to the cue, so that "No cough" is a negated Cough in any vocabulary."""

    def __init__(self, cues: CueFinder, finder: ConceptFinder, kinds: ConceptKinds) -> None:
        self._cues, self._finder, self._kinds = cues, finder, kinds
        chosen_by_user = [*finder.vocabulary.curated_texts(), *finder.options.short_forms]
        self._kept_whole = set(map(_spelling, chosen_by_user))

    def take_apart(self, tokens: Tokens, found: Spans, matches: Matches) -> Matches:
        """`found` is every cue of the batch."""
        opening, closing = (self._longest(found, kind) for kind in ("opens_no_term", "closes_no_term"))
        terms = matches.spans
        first, stop = terms.first.copy(), terms.stop.copy()  # of what is left of each term
        # A hyphen makes one name of both: "no-reflow phenomenon".
        opening = opening.take(lacks(tokens.gap[opening.stop], DASH))
        closing = closing.take(lacks(tokens.gap[closing.first], DASH))
        cue, row = spread(*_beginning_in(terms, opening))
        first[row] = opening.stop[cue]
        row = positions_in(terms.stop, closing.stop)
        stop[row[row >= 0]] = closing.first[row >= 0]
        rows = np.flatnonzero((first > terms.first) | (stop < terms.stop))
        if self._kept_whole:
            texts = tokens.quote(terms.first[rows], terms.stop[rows])
            rows = rows[np.array([_spelling(text) not in self._kept_whole for text in texts], bool)]
        if not len(rows):
            return matches
        kept = np.ones(len(first), bool)
        kept[rows[first[rows] >= stop[rows]]] = False  # nothing but a cue
        rows = rows[first[rows] < stop[rows]]
        if not len(rows):
            return matches.take(np.flatnonzero(kept))
        inner, owners = self._terms_inside(tokens, first[rows], stop[rows])
        kept[rows[owners]] = False  # a term with no other inside it stays: "No social interaction"
        return matches.take(np.flatnonzero(kept)).merged(inner)

    def _longest(self, found: Spans, kind: str) -> Spans:
        cues = found.take(np.flatnonzero(self._cues.are(found, kind)))
        return cues.take(leftmost_longest(cues.first, cues.stop))

    def _terms_inside(
        self, tokens: Tokens, first: np.ndarray, stop: np.ndarray
    ) -> tuple[Matches, np.ndarray]:
        """The terms in each stretch, and the stretch that each lies in."""
        rests = tokenise(tokens.quote(first, stop), self._finder.lexicon)
        inner = self._finder.find(rests)
        # "Absence of the radius" is a finding, and no denial of the bone.
        inner = inner.take(np.flatnonzero(~self._kinds.are(inner.spans.value, "anatomy", "function")))
        owners = rests.document[inner.spans.first]
        shift = (first - rests.bounds[:-1])[owners]
        spans = Spans(inner.spans.first + shift, inner.spans.stop + shift, inner.spans.value)
        return Matches(spans, inner.rivals), owners


def _spelling(text: str) -> str:
    return " ".join(fold(text).split())


def _beginning_in(terms: Spans, cues: Spans) -> tuple[np.ndarray, np.ndarray]:
    """For each cue, the first of the terms that begin in it, and their count."""
    low = terms.first.searchsorted(cues.first)
    return low, terms.first.searchsorted(cues.stop) - low
