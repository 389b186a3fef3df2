"""Reads the context of a batch's terms: its cues, signs and sections, in the order that they need."""

import numpy as np

from medgraph._util.arrays import fingerprint, positions_in
from medgraph.extract.context.cue_terms import CueTerms
from medgraph.extract.context.cues import CueFinder
from medgraph.extract.context.kinds import ConceptKinds
from medgraph.extract.context.scopes import Passage
from medgraph.extract.context.sections import SectionRules
from medgraph.extract.context.signs import find_signs
from medgraph.extract.matching.finder import ConceptFinder
from medgraph.extract.matching.matcher import Matches
from medgraph.extract.text.language import phrases, read_rules
from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.text.phrases import Spans
from medgraph.extract.text.tokens import Tokens


class ContextReader:
    def __init__(self, finder: ConceptFinder, plain: Lexicon) -> None:
        """`plain` is a lexicon that corrects no spelling."""
        rules = read_rules("context")
        self.fingerprint = fingerprint(rules)
        self._cues = CueFinder(rules["cues"], plain)
        self._kinds = ConceptKinds(finder.vocabulary)
        self._cue_terms = CueTerms(self._cues, finder, self._kinds)
        self._sections = SectionRules(rules, plain)
        self.section_names = self._sections.names
        self._vocabulary, self._negated_words = finder.vocabulary, set(phrases(rules["cues"]["negated_word"]))

    def read(self, tokens: Tokens, matches: Matches, kept_sections: np.ndarray) -> tuple[Matches, Passage]:
        """The terms that are mentions, as they are neither cues nor headings, and what the rules need."""
        found, signs = self._cues.find(tokens), find_signs(tokens)
        matches = self._cue_terms.take_apart(tokens, found, matches)
        muted = np.union1d(signs.words(), self._named_for_the_lack(found, matches.spans))
        cues = self._cues.choose(tokens, found, matches.spans, muted)
        sections = self._sections.apply(tokens, matches.spans, cues)
        kept = ~sections.labels.covers(len(tokens))[matches.spans.first]
        if not kept_sections.all():
            under = np.searchsorted(sections.headings.first, matches.spans.first, "right") - 1
            kept &= kept_sections[sections.headings.value[under]]
        matches = matches.take(np.flatnonzero(kept))
        return matches, Passage(tokens, matches.spans, self._kinds, cues, signs, sections)

    def _named_for_the_lack(self, found: Spans, terms: Spans) -> np.ndarray:
        """A word such as "afebrile" negates Fever, but not a concept that is itself called Afebrile."""
        words = found.first[self._cues.are(found, "negated_word")]
        rows = positions_in(terms.first, words)
        names = [name.lower() for name in self._vocabulary.names(terms.value[rows[rows >= 0]])]
        own = [
            name.startswith(("no ", "non")) or name.partition(" ")[0] in self._negated_words for name in names
        ]
        return np.asarray(words[rows >= 0][np.array(own, bool)])
