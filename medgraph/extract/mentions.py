"""The result of reading a batch: arrays for the classifiers, and records for people."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NotRequired, TypedDict

import numpy as np

from medgraph._util.arrays import spread
from medgraph.extract.context.scopes import Scopes
from medgraph.extract.context.sections import NO_SECTION, title_ends
from medgraph.extract.flags import CHANNELS, FLAGS, UNAFFIRMED
from medgraph.extract.matching.brackets import with_brackets
from medgraph.extract.text.exports import PlainTexts
from medgraph.extract.text.phrases import Spans
from medgraph.extract.text.tokens import ITEM, STOP, Tokens
from medgraph.extract.vocabulary.vocabulary import Vocabulary

_OPENING_WORDS = 25

_UNFLAGGED: dict[str, Any] = {
    **dict.fromkeys(["start", "end", "text", "concept", "name"]),
    **{flag.name: False for flag in FLAGS},
    "section": None,
}
# Every field that a mention may have, in the order of a table's columns.
MENTION_FIELDS = (*_UNFLAGGED, *(flag.cue_field for flag in FLAGS), "candidates")


class Mention(TypedDict):
    """`start` and `end` count characters of the original text."""

    start: int
    end: int
    text: str
    concept: str
    name: str
    negated: bool
    family: bool
    uncertain: bool
    hypothetical: bool
    historical: bool
    section: str | None
    cue: NotRequired[str]  # what negates it
    family_cue: NotRequired[str]
    uncertain_cue: NotRequired[str]
    hypothetical_cue: NotRequired[str]
    historical_cue: NotRequired[str]
    candidates: NotRequired[list[str]]  # the other concepts that the term could mean


@dataclass(frozen=True)
class Reading:
    vocabulary: Vocabulary
    plain: PlainTexts
    tokens: Tokens  # of the plain texts
    mentions: Spans  # in text order, with the concept as value
    rivals: tuple[np.ndarray, np.ndarray]
    scopes: dict[str, Scopes]  # by flag
    headings: Spans
    section_names: list[str]
    kept_sections: np.ndarray

    @cached_property
    def document(self) -> np.ndarray:
        return self.tokens.document[self.mentions.first]

    @cached_property
    def heading(self) -> np.ndarray:
        """For each mention, the row in `headings` that it stands under."""
        return np.searchsorted(self.headings.first, self.mentions.first, "right") - 1

    @cached_property
    def outermost(self) -> np.ndarray:
        """Which mentions lie inside no other. That is all of them, unless nested terms were asked for."""
        first, stop, _ = self.mentions
        return np.asarray(first >= np.append(0, np.maximum.accumulate(stop))[:-1])

    @cached_property
    def _scope_rows(self) -> dict[str, np.ndarray]:
        # A nested term has the flags of the term around it.
        first = np.maximum.accumulate(np.where(self.outermost, self.mentions.first, 0))
        return {name: scopes.rows_at(first) for name, scopes in self.scopes.items()}

    @cached_property
    def flags(self) -> dict[str, np.ndarray]:
        """For each flag, which mentions have it."""
        return {name: self.scopes[name].flagged(rows) for name, rows in self._scope_rows.items()}

    def flagged_words(self) -> dict[str, np.ndarray]:
        """For each flag, which words lie in its scope, in a mention or not. A mention's words share its flags."""
        mention, words = spread(self.mentions.first, self.mentions.stop - self.mentions.first)
        flagged = {name: scopes.flagged_words(len(self.tokens)) for name, scopes in self.scopes.items()}
        for name, marks in flagged.items():
            marks[words] = self.flags[name][mention]
        return flagged

    @cached_property
    def sentence(self) -> np.ndarray:
        """For each word, the number of its sentence or list item, counted through the batch from 0."""
        return np.cumsum(self.tokens.gap[:-1] & (STOP | ITEM) > 0, dtype=np.int32) - 1

    def channels(self) -> dict[str, np.ndarray]:
        """For each of `CHANNELS`, which mentions it counts."""
        counted, affirmed = {}, np.ones(len(self.document), bool)
        for name in UNAFFIRMED:
            counted[name] = affirmed & self.flags[name]
            affirmed = affirmed & ~self.flags[name]
        counted |= {flag.name: affirmed & self.flags[flag.name] for flag in FLAGS if flag.affirmed}
        counted["count"] = affirmed
        counted["opening"] = self.in_opening(self.mentions.first)
        return {name: counted[name] for name in CHANNELS}

    def in_opening(self, words: np.ndarray) -> np.ndarray:
        return np.asarray(words < self._opening_end[self.tokens.document[words]])

    @cached_property
    def _opening_end(self) -> np.ndarray:
        """For each document, the word after its title or, where it has none, after its first words."""
        first, title_end = self.tokens.bounds[:-1], title_ends(self.tokens, self.headings)
        return np.where(title_end > first, title_end, first + _OPENING_WORDS)

    def kept_words(self) -> np.ndarray:
        """Which words lie outside the sections that the user drops."""
        lengths = np.diff(self.headings.first, append=len(self.tokens))
        return np.repeat(self.kept_sections[self.headings.value], lengths)

    def offsets(self, first: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each run of words starts and ends, in characters of its original text."""
        tokens, document = self.tokens, self.tokens.document[first]
        origins = tokens.origins[document]
        starts, ends = with_brackets(tokens, first, stop)
        return self.plain.in_original(document, starts - origins, ends - origins)

    def records(self) -> list[list[Mention]]:
        """The mentions of each document."""
        tokens, (first, stop, concept) = self.tokens, self.mentions
        starts, ends = self.offsets(first, stop)
        originals = self.plain.originals
        sections = np.array([None if name == NO_SECTION else name for name in self.section_names], object)
        columns = zip(
            self.document.tolist(),
            starts.tolist(),
            ends.tolist(),
            self.vocabulary.ids(concept),
            self.vocabulary.names(concept),
            sections[self.headings.value[self.heading]].tolist(),
            strict=True,
        )
        records: list[Any] = []
        for document, start, end, concept_id, name, section in columns:
            record = _UNFLAGGED.copy()  # twice as quick as a new dictionary
            record["start"], record["end"], record["text"] = start, end, originals[document][start:end]
            record["concept"], record["name"], record["section"] = concept_id, name, section
            records.append(record)
        for flag in FLAGS:
            for row, cue in self.cues(flag.name):
                records[row][flag.name], records[row][flag.cue_field] = True, cue
        for row, candidates in self.candidates().items():
            records[row]["candidates"] = candidates
        return [records[low:high] for low, high in pairwise(np.searchsorted(first, tokens.bounds).tolist())]

    def candidates(self) -> dict[int, list[str]]:
        """For each ambiguous mention, the ids of the other concepts that it could mean."""
        found: dict[int, list[str]] = {}
        for row, rival in zip(self.rivals[0].tolist(), self.vocabulary.ids(self.rivals[1]), strict=True):
            found.setdefault(row, []).append(rival)
        return found

    def cues(self, flag: str) -> Iterator[tuple[int, str]]:
        """Each mention that has the flag, with the words that say so."""
        rows = np.flatnonzero(self.flags[flag])
        scopes = self.scopes[flag].take(self._scope_rows[flag][rows])
        return zip(rows.tolist(), self.tokens.characters(scopes.cue_start, scopes.cue_end), strict=True)
