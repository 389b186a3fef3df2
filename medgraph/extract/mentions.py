"""The result of reading a batch: arrays for the classifiers, and records for people."""

from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from operator import or_
from typing import NotRequired, TypedDict

import numpy as np

from medgraph.extract.context.cues import Context
from medgraph.extract.context.sections import FAMILY_HISTORY, NO_SECTION, title_ends
from medgraph.extract.flags import CHANNELS, FLAGS, UNAFFIRMED
from medgraph.extract.text.phrases import Spans
from medgraph.extract.text.tokens import Tokens
from medgraph.extract.vocabulary.vocabulary import Vocabulary

_OPENING_WORDS = 25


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
    section: str | None
    cue: NotRequired[str]  # what negates it
    family_cue: NotRequired[str]
    uncertain_cue: NotRequired[str]
    candidates: NotRequired[list[str]]  # the other concepts that the term could mean


@dataclass(frozen=True)
class Reading:
    vocabulary: Vocabulary
    tokens: Tokens
    mentions: Spans  # in text order, with the concept as value
    rivals: tuple[np.ndarray, np.ndarray]
    context: Context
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

    @property
    def negated(self) -> np.ndarray:
        return self.context.negated >= 0

    @cached_property
    def family(self) -> np.ndarray:
        in_section = self.headings.value[self.heading] == self.section_names.index(FAMILY_HISTORY)
        return np.asarray((self.context.family >= 0) | in_section)

    @cached_property
    def flags(self) -> dict[str, np.ndarray]:
        """For each flag, which mentions have it."""
        return {"negated": self.negated, "family": self.family, "uncertain": self.context.uncertain >= 0}

    def channels(self) -> dict[str, np.ndarray]:
        """For each of `CHANNELS`, which mentions it counts."""

        def any_of(names: tuple[str, ...]) -> np.ndarray:
            return reduce(or_, (self.flags[name] for name in names), np.zeros(len(self.document), bool))

        counted = {flag.name: self.flags[flag.name] & ~any_of(flag.counted_unless) for flag in FLAGS}
        counted["count"] = ~any_of(UNAFFIRMED)
        counted["opening"] = self.mentions.first < self.opening_end[self.document]
        return {name: counted[name] for name in CHANNELS}

    @cached_property
    def opening_end(self) -> np.ndarray:
        """For each document, the word after its title or, where it has none, after its first words."""
        first, title_end = self.tokens.bounds[:-1], title_ends(self.tokens, self.headings)
        return np.where(title_end > first, title_end, first + _OPENING_WORDS)

    def kept_words(self) -> np.ndarray:
        """Which words lie outside the sections that the user drops."""
        lengths = np.diff(self.headings.first, append=len(self.tokens))
        return np.repeat(self.kept_sections[self.headings.value], lengths)

    def records(self) -> list[list[Mention]]:
        """The mentions of each document."""
        tokens, (first, stop, concept), context = self.tokens, self.mentions, self.context
        origins = tokens.origins[self.document]
        sections = np.array([None if name == NO_SECTION else name for name in self.section_names], object)
        columns = zip(
            (tokens.start[first] - origins).tolist(),
            (tokens.end[stop - 1] - origins).tolist(),
            tokens.quote(first, stop),
            self.vocabulary.ids(concept),
            self.vocabulary.names(concept),
            self.negated.tolist(),
            self.family.tolist(),
            (context.uncertain >= 0).tolist(),
            sections[self.headings.value[self.heading]].tolist(),
            strict=True,
        )
        records: list[Mention] = [
            {
                "start": start,
                "end": end,
                "text": text,
                "concept": concept_id,
                "name": name,
                "negated": negated,
                "family": family,
                "uncertain": uncertain,
                "section": section,
            }
            for start, end, text, concept_id, name, negated, family, uncertain, section in columns
        ]
        under_heading = np.where(self.family & (context.family < 0), self.heading, -1)
        for row, cue in self._quoted(context.cues, context.negated):
            records[row]["cue"] = cue
        for row, cue in self._quoted(context.cues, context.family) + self._quoted(
            self.headings, under_heading
        ):
            records[row]["family_cue"] = cue
        for row, cue in self._quoted(context.cues, context.uncertain):
            records[row]["uncertain_cue"] = cue
        for row, rival in zip(self.rivals[0].tolist(), self.vocabulary.ids(self.rivals[1]), strict=True):
            records[row].setdefault("candidates", []).append(rival)
        return [records[low:high] for low, high in pairwise(np.searchsorted(first, tokens.bounds).tolist())]

    def _quoted(self, spans: Spans, chosen: np.ndarray) -> list[tuple[int, str]]:
        rows = np.flatnonzero(chosen >= 0)
        cues = spans.take(chosen[rows])
        return list(zip(rows.tolist(), self.tokens.quote(cues.first, cues.stop), strict=True))
