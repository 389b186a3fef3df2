"""A dataset as training reads it: its documents, their counts, and the extractor that counted them."""

from typing import NamedTuple

import numpy as np

from medgraph._util.progress import log
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.training_set import Knowledge, TrainingSet
from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor
from medgraph.loader.documents import Document
from medgraph.loader.tables import cell_text


class LabelledCorpus(NamedTuple):
    extractor: Extractor
    documents: list[Document]
    corpus: Corpus


def training_set_of(
    export: LabelledCorpus, group: str | None = None, references: Knowledge = None, anchors: Knowledge = None
) -> tuple[TrainingSet, list[Document]]:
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
    task, rows = TrainingSet.build(export.extractor, export.corpus, labels, groups, references, anchors)
    if len(rows) < len(documents):
        log.warning("%s documents without a label are left out.", f"{len(documents) - len(rows):,}")
    if len(rows):
        for column in np.flatnonzero(~task.labels.matrix.any(axis=0)):
            log.warning(
                "No document has the label %r of the references or anchors.", task.labels.classes[column]
            )
    return task, [documents[row] for row in rows]
