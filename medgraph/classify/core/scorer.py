"""What each method's trained part must do."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from medgraph._util.arrays import Arrays
from medgraph.classify.core.corpus import Corpus
from medgraph.extract.mentions import Reading


class Scores(NamedTuple):
    """Documents by classes or, where classes are many, by the places of each document's shortlist."""

    values: np.ndarray
    known: np.ndarray  # whether each document has any feature that the method uses
    shortlist: np.ndarray | None = None  # the class at each place; -1, with a score of -inf, at an empty one
    rest: float = -np.inf  # with one label a document, the score of "a class that is not on the shortlist"

    def classes(self) -> np.ndarray:
        """The class of each score."""
        if self.shortlist is not None:
            return self.shortlist
        return np.broadcast_to(np.arange(self.values.shape[1]), self.values.shape)


@dataclass
class Shares:
    """One document's scores, taken apart. Each value has one number for each class, and all add up."""

    baseline: np.ndarray
    # Rows of (mentioned concept, the concept through which it counted, shares).
    concepts: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = field(default_factory=list)
    # The same, from a method that tells a concept's mentions apart: (mention, concept, shares).
    mentions: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = field(default_factory=list)
    # Rows of (word in the document, shares).
    words: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)
    # What the classes' prototypes have and the document lacks.
    missing: np.ndarray | None = None
    # What the document's other labels add or take away.
    rivals: np.ndarray | None = None

    def of_columns(self, columns: Sequence[int | None]) -> "Shares":
        """Those of some of the classes. None stands for no class, whose shares are 0."""
        wanted = [-1 if column is None else column for column in columns]

        def of(values: np.ndarray) -> np.ndarray:
            return np.append(values, np.zeros((*values.shape[:-1], 1)), axis=-1)[..., wanted]

        return Shares(
            of(self.baseline),
            [(concepts, through, of(values)) for concepts, through, values in self.concepts],
            [(mentions, through, of(values)) for mentions, through, values in self.mentions],
            [(places, of(values)) for places, values in self.words],
            None if self.missing is None else of(self.missing),
            None if self.rivals is None else of(self.rivals),
        )


class Scorer(Protocol):
    method: ClassVar[str]

    def corpus(self, reading: Reading, texts: Sequence[str]) -> Corpus:
        """A batch, with only what this scorer needs of it."""
        ...

    def scores(self, corpus: Corpus) -> Scores: ...

    def shares(self, corpus: Corpus, reading: Reading, classes: Sequence[int]) -> Shares:
        """For a corpus of one document, and classes that `scores` weighed."""
        ...

    def state(self) -> tuple[dict[str, Any], Arrays]: ...

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> Self: ...
