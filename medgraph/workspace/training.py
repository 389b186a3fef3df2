"""From documents to a task for the methods."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from medgraph.classify.corpus import Corpus
from medgraph.classify.estimators import METHODS, ConceptClassifier
from medgraph.classify.task import Task, labelled_pairs
from medgraph.errors import InputError
from medgraph.loader.documents import Document
from medgraph.loader.tables import cell_text
from medgraph.progress import log
from medgraph.workspace.dataset import Export


def make_estimator(method: str, parameters: dict[str, Any]) -> ConceptClassifier:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from: {', '.join(METHODS)}.")
    estimator = METHODS[method]()
    known = sorted(set(estimator.get_params()) - {"vocabulary", "extract", "references", "anchors"})
    if unknown := [name for name in parameters if name not in known]:
        raise InputError(f"The {method} method has no setting {unknown[0]!r}. It has: {', '.join(known)}.")
    estimator.set_params(**parameters).check_settings()
    return estimator


@dataclass(frozen=True)
class Priors:
    """References and anchors as (label, text) pairs, read once."""

    references: list[tuple[Any, str]]
    anchors: list[tuple[Any, str]]

    @classmethod
    def read(cls, references: Any, anchors: Any, encoding: str) -> "Priors":
        return cls(
            labelled_pairs(references, "references", encoding), labelled_pairs(anchors, "anchors", encoding)
        )

    @property
    def labels(self) -> list[Any]:
        return [label for label, _ in self.references + self.anchors]


def with_documents(export: Export, more: Sequence[Document]) -> Export:
    added = Corpus.read(export.extractor, [document.full_text for document in more], words=True)
    return Export(export.extractor, [*export.documents, *more], Corpus.joined([export.corpus, added]))


def make_task(export: Export, knowledge: Priors, group: str | None) -> tuple[Task, list[Document]]:
    """The task, and its documents: the labelled ones."""
    documents = export.documents
    multilabel = any(document.multilabel for document in documents)
    if not multilabel and (doubled := [document.id for document in documents if len(document.labels) > 1]):
        raise InputError(
            f"Document {doubled[0]} has several labels, in a dataset of one label each. "
            "Choose one with `medgraph curate label`."
        )
    labels = [document.labels if multilabel else next(iter(document.labels), None) for document in documents]
    groups = [cell_text(document.column(group)) for document in documents] if group else None
    task, rows = Task.build(
        export.extractor, export.corpus, labels, groups, knowledge.references, knowledge.anchors
    )
    if len(rows) < len(documents):
        log.warning("%s documents without a label are left out.", f"{len(documents) - len(rows):,}")
    if len(rows):
        for column in np.flatnonzero(~task.labels.matrix.any(axis=0)):
            log.warning(
                "No document has the label %r of the references or anchors.", task.labels.classes[column]
            )
    return task, [documents[row] for row in rows]
