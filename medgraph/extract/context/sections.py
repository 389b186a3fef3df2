"""The parts of a document: a title, and the sections that headings open."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from medgraph._util.arrays import positions_in
from medgraph.extract.text.language import fold, phrases
from medgraph.extract.text.lexicon import CAPITALS, LOWER, Lexicon
from medgraph.extract.text.phrases import Spans, span_keys
from medgraph.extract.text.tokens import COLON, COMMA, ITEM, NEWLINE, START, STOP, Tokens

NO_SECTION = "none"
OTHER = "other"
FAMILY_HISTORY = "family_history"

_BODY_SYSTEM = "body_system"
_WITH_BODY_SYSTEMS = ("examination", "review_of_systems")
_LONGEST_HEADING = 6
_TITLE_WORDS = range(2, 61)
_NOT_A_HEADING = -1
_WORDS = re.compile(r"\w+")


class SectionRules:
    def __init__(self, rules: dict[str, Any], lexicon: Lexicon) -> None:
        listed = rules["sections"]
        self._keywords = {name: [f" {phrase} " for phrase in phrases(text)] for name, text in listed.items()}
        self._keyword_parts = set(_WORDS.findall(" ".join(listed.values())))
        self._fillers = lexicon.language.function_words | set(rules["heading_words"].split())
        self._classify = lru_cache(maxsize=20_000)(self._section_of)
        self.names = [NO_SECTION, OTHER, *(name for name in listed if name != _BODY_SYSTEM)]

    def apply(self, tokens: Tokens, mentions: Spans) -> Spans:
        """Each heading in text order, and an empty one where a document starts. Values index `names`."""
        first, stop = _possible_headings(tokens)
        _, examples, which = np.unique(
            span_keys(tokens, tokens.words.folded, first, stop), return_index=True, return_inverse=True
        )
        texts = tokens.quote(first[examples], stop[examples])
        section, whole = np.array([self._classify(text) for text in texts], np.intp).reshape(-1, 2)[which].T
        shapes = tokens.shape[first], tokens.shape[stop - 1]
        capitals, colon = shapes[0] & shapes[1] & CAPITALS > 0, tokens.gap[stop] & COLON > 0
        # "Asthma: no" and "History of asthma: no" are fields of a form.
        is_field = (positions_in(mentions.stop, stop) >= 0) & (whole == 0)
        credible = (whole > 0) | capitals | colon & (shapes[0] & LOWER == 0) & (stop - first <= 4) & ~is_field
        section[(section == _NOT_A_HEADING) & capitals & colon & ~is_field] = self.names.index(OTHER)
        kept = credible & (section != _NOT_A_HEADING)

        starts = np.flatnonzero(tokens.gap & START > 0)
        headings = Spans.joined(
            [Spans(starts, starts, np.zeros(len(starts), np.intp)), Spans(first, stop, section).take(kept)]
        )
        headings = headings.take(np.argsort(headings.first, kind="stable"))
        # "LUNGS:" continues an examination or a review of systems, and anywhere else opens an examination.
        body = headings.value == len(self.names)
        above = headings.value[np.maximum.accumulate(np.where(body, 0, np.arange(len(body))))]
        hosts = [self.names.index(name) for name in _WITH_BODY_SYSTEMS]
        return headings._replace(value=np.where(body & ~np.isin(above, hosts), hosts[0], above))

    def _section_of(self, heading: str) -> tuple[int, bool]:
        """The heading's section, and whether it is nothing but listed words."""
        words = _WORDS.findall(fold(heading))
        if self._keyword_parts.isdisjoint(words):
            return _NOT_A_HEADING, False
        padded = rest = f" {' '.join(words)} "
        section = _NOT_A_HEADING
        for name, keywords in self._keywords.items():
            for keyword in keywords:
                if keyword in padded:
                    rest = rest.replace(keyword, " ")
                    if section == _NOT_A_HEADING:
                        section = len(self.names) if name == _BODY_SYSTEM else self.names.index(name)
        whole = not set(rest.split()) - self._fillers
        return section, whole


def _possible_headings(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """Short phrases that end with a colon or fill a line."""
    marked = np.flatnonzero(tokens.gap & (STOP | ITEM | COMMA | COLON | NEWLINE) > 0)
    first, stop = marked[:-1], marked[1:]
    before, after = tokens.gap[first], tokens.gap[stop]
    colon = (after & COLON > 0) & (after & START == 0)
    line = (before & (NEWLINE | START) > 0) & (after & NEWLINE > 0) & (after & START == 0)
    first, stop = first[colon | line], stop[colon | line]
    # A heading in capitals may follow other text with no punctuation between them.
    run = stop.copy()
    for _ in range(_LONGEST_HEADING):
        run -= (run > first) & (tokens.shape[run - 1] & CAPITALS > 0)
    trailing = (run < stop) & (tokens.shape[run - 1] & LOWER > 0) & (tokens.gap[stop] & COLON > 0)
    first = np.where(trailing & (run > first), run, first)
    short = stop - first <= _LONGEST_HEADING
    return first[short], stop[short]


def title_ends(tokens: Tokens, headings: Spans) -> np.ndarray:
    """For each document, the word after its title; its first word where the first line reads as none."""
    first, stop = tokens.bounds[:-1], tokens.bounds[1:]
    lines = np.flatnonzero(tokens.gap & (NEWLINE | START) > 0)
    end = np.append(lines, len(tokens))[np.searchsorted(lines, first, "right")]
    size = end - first
    headed = positions_in(headings.first[headings.stop > headings.first], first) >= 0
    reads_as_title = (size >= _TITLE_WORDS.start) & (size < _TITLE_WORDS.stop) & (stop - end >= size)
    return np.where(reads_as_title & ~headed & (tokens.gap[end] & STOP > 0), end, first)
