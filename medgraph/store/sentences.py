"""Each mention's sentence, section and flags, as lists on its document, so that Cypher can quote it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import xxhash

from medgraph.extract.flags import FLAGS
from medgraph.extract.mentions import Reading
from medgraph.extract.vocabulary.vocabulary import Vocabulary

_ROW = np.dtype([("concept", np.int32), ("start", np.int32), ("length", np.int32), ("context", np.int32)])


@dataclass(frozen=True)
class Sentences:
    """Those of a batch's mentions, in text order."""

    rows: np.ndarray
    bounds: list[int]  # each document's first row, and then the count of rows
    contexts: list[str]  # a section and flags, with spaces between them

    @classmethod
    def of_reading(cls, reading: Reading) -> Self:
        first = reading.mentions.first
        rows = np.zeros(len(first), _ROW)
        rows["concept"] = reading.mentions.value
        rows["start"], rows["length"] = _sentence_spans(reading)

        shape = (len(reading.section_names), *(2 for _ in FLAGS))
        sections = reading.headings.value[reading.heading]
        rows["context"] = np.ravel_multi_index(
            [sections, *(reading.flags[flag.name] for flag in FLAGS)], shape
        )
        contexts = [
            " ".join(
                [
                    reading.section_names[section],
                    *(flag.name for flag, has in zip(FLAGS, marks, strict=True) if has),
                ]
            )
            for section, *marks in np.ndindex(shape)
        ]
        return cls(rows, np.searchsorted(first, reading.tokens.bounds).tolist(), contexts)

    def digests(self) -> list[str]:
        """One for each document."""
        return [
            xxhash.xxh3_64_hexdigest(self.rows[low:high].tobytes()) for low, high in pairwise(self.bounds)
        ]

    def properties(self, documents: list[int], vocabulary: Vocabulary) -> list[dict[str, Any]]:
        """Those of some of the documents, given by their places in the batch."""
        ids = vocabulary.ids(self.rows["concept"])
        starts, lengths, contexts = (self.rows[name].tolist() for name in ("start", "length", "context"))
        found = []
        for document in documents:
            own = slice(self.bounds[document], self.bounds[document + 1])
            places: dict[int, int] = {}
            numbered = [places.setdefault(context, len(places)) for context in contexts[own]]
            found.append(
                {
                    "mention_concepts": ids[own],
                    "mention_contexts": numbered,
                    "contexts": [self.contexts[context] for context in places],
                    "sentence_starts": starts[own],
                    "sentence_lengths": lengths[own],
                }
            )
        return found


def _sentence_spans(reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    """Where each mention's sentence starts in its text, and its length. It runs up to the next sentence."""
    if not len(reading.document):
        return np.zeros(0, int), np.zeros(0, int)
    first_words = np.flatnonzero(np.diff(reading.sentence, prepend=-1))
    starts, _ = reading.offsets(first_words, first_words + 1)
    documents = reading.tokens.document[first_words]
    is_last = np.diff(documents, append=-1) != 0
    text_lengths = np.array([len(text) for text in reading.plain.originals])
    ends = np.where(is_last, text_lengths[documents], np.roll(starts, -1))
    opening, closing = reading.sentence[reading.mentions.first], reading.sentence[reading.mentions.stop - 1]
    return starts[opening], ends[closing] - starts[opening]
