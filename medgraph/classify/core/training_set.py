"""Everything that a method learns from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from medgraph._util.files import StrPath
from medgraph._util.texts import as_texts
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.labels import Labels, folds, units
from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor

# A file, a mapping from each label to one text or several, or (label, text) pairs.
Knowledge = StrPath | Mapping[Any, str | Sequence[str]] | Iterable[tuple[Any, str]] | None

INNER_FOLDS = 5
_ENOUGH_HELD_OUT, _ENOUGH_TO_CHOOSE = 4000, 20_000  # documents


def labelled_pairs(given: Knowledge, kind: str, encoding: str = "utf-8") -> list[tuple[Any, str]]:
    """`kind` is `references` or `anchors`."""
    if given is None:
        return []
    if isinstance(given, Mapping):
        return [
            (label, text)
            for label, texts in given.items()
            for text in ([texts] if isinstance(texts, str) else texts)
        ]
    if isinstance(given, str) or not isinstance(given, Iterable):
        from medgraph.loader import knowledge

        return (knowledge.read_anchors if kind == "anchors" else knowledge.read_references)(given, encoding)
    return [(label, text) for label, text in given]


@dataclass(frozen=True)
class TrainingSet:
    """The documents are the labelled ones. `units` says which must stay together in a split."""

    extractor: Extractor
    corpus: Corpus
    labels: Labels
    units: np.ndarray
    references: Corpus
    reference_classes: np.ndarray
    anchors: np.ndarray  # concepts
    anchor_classes: np.ndarray

    @classmethod
    def build(
        cls,
        extractor: Extractor,
        corpus: Corpus,
        values: Iterable[Any],
        groups: Sequence[Any] | None = None,
        references: Knowledge = None,
        anchors: Knowledge = None,
        other_classes: Iterable[Any] = (),
    ) -> tuple[Self, np.ndarray]:
        """The task, and the rows of the corpus that it kept."""
        texts, named = labelled_pairs(references, "references"), labelled_pairs(anchors, "anchors")
        labels = Labels.of(values, [*other_classes, *(label for label, _ in texts + named)])
        if len(labels) != len(corpus):
            raise InputError(
                f"There are {len(corpus):,} texts and {len(labels):,} labels. Give one for each."
            )
        require_two_classes(labels.classes)
        task = cls(
            extractor,
            corpus,
            labels,
            units(corpus.texts, groups),
            Corpus.read(extractor, as_texts([text for _, text in texts]), words=True),
            labels.columns(label for label, _ in texts),
            np.array([extractor.vocabulary.require(concept) for _, concept in named], np.intp),
            labels.columns(label for label, _ in named),
        )
        rows = labels.labelled
        return task if len(rows) == len(labels) else task.take(rows), rows

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self, corpus=self.corpus.take(rows), labels=self.labels.take(rows), units=self.units[rows]
        )

    def inner_folds(self, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Folds for choosing and calibrating. A large corpus needs only some of them, and part of each."""
        held_out = 0
        for train, test in folds(self.labels, self.units, INNER_FOLDS, seed):
            if held_out >= _ENOUGH_HELD_OUT:
                return
            held_out += len(test)
            yield _at_most(_ENOUGH_TO_CHOOSE, train, seed), _at_most(_ENOUGH_TO_CHOOSE, test, seed)

    @property
    def reference_membership(self) -> np.ndarray:
        return np.eye(len(self.labels.classes), dtype=np.float32)[self.reference_classes]


def _at_most(count: int, rows: np.ndarray, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).permutation(rows)[:count])


def require_two_classes(classes: Sequence[Any]) -> None:
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no labels"
        raise InputError(
            f"Training needs at least two classes, and the data has {found}. "
            "Add labelled documents, references or anchors, or name the label column."
        )
