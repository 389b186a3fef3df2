"""A batch of cases. Their notes are read apart, so that no heading or cue reaches from one into the next."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from medgraph._util.case_text import CaseText
from medgraph.extract.mentions import Reading


@dataclass(frozen=True)
class CaseReading(Reading):
    """The words and mentions of `of_notes`, with each case as one document."""

    of_notes: Reading
    note_starts: np.ndarray  # in the text of each one's case

    def in_opening(self, words: np.ndarray) -> np.ndarray:
        return self.of_notes.in_opening(words)

    def offsets(self, first: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        starts, ends = self.of_notes.offsets(first, stop)
        shift = self.note_starts[self.of_notes.tokens.document[first]]
        return starts + shift, ends + shift


def read_as_cases(read: Callable[[Sequence[str]], Reading], texts: Sequence[str]) -> Reading:
    cases = [text if isinstance(text, CaseText) else CaseText([text]) for text in texts]
    of_notes = read([note for case in cases for note in case.notes])
    bounds = np.cumsum([0, *(len(case.ids) for case in cases)])
    tokens, plain = of_notes.tokens, copy(of_notes.plain)
    plain.originals = list(texts)  # which `offsets` counts in
    pooled: dict[str, Any] = {
        "plain": plain,
        "tokens": replace(tokens, origins=tokens.origins[bounds[:-1]], bounds=tokens.bounds[bounds]),
    }
    return CaseReading(
        **{field.name: getattr(of_notes, field.name) for field in fields(Reading)} | pooled,
        of_notes=of_notes,
        note_starts=np.concatenate([case.starts for case in cases]),
    )
