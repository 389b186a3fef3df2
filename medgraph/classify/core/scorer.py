"""What each method's trained part must do."""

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
    # Rows of (word in the document, shares).
    words: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)
    # What the classes' prototypes have and the document lacks.
    missing: np.ndarray | None = None


class Scorer(Protocol):
    method: ClassVar[str]

    @property
    def uses_words(self) -> bool: ...

    def scores(self, corpus: Corpus) -> Scores: ...

    def shares(self, corpus: Corpus, reading: Reading) -> Shares:
        """For a corpus of one document."""
        ...

    def state(self) -> tuple[dict[str, Any], Arrays]: ...

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> Self: ...
