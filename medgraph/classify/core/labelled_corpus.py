"""A dataset as training reads it: its documents, their counts, and the extractor that counted them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from medgraph._util.label_spelling import preferred_spellings
from medgraph._util.progress import log
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.training_set import Knowledge, TrainingSet, labelled_pairs, respelled
from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor
from medgraph.loader.documents import Document
from medgraph.loader.label_checks import check_training_labels
from medgraph.loader.tables import cell_text
from medgraph.ontology.code_set import CodeSet


class LabelledCorpus(NamedTuple):
    extractor: Extractor
    documents: list[Document]
    corpus: Corpus


def training_set_of(
    export: LabelledCorpus,
    group: str | None = None,
    references: Knowledge = None,
    anchors: Knowledge = None,
    codes: CodeSet | None = None,
) -> tuple[TrainingSet, list[Document]]:
    """The task, and its documents: the labelled ones."""
    documents = export.documents
    texts, named = labelled_pairs(references, "references"), labelled_pairs(anchors, "anchors")
    rows_to_check = ((document.full_text, document.labels) for document in documents)
    check_training_labels(rows_to_check, labels_are_described=bool(texts or named or codes))
    # These labels come from several files, in which people may have typed them differently.
    uses = Counter(label for document in documents for label in document.labels)
    uses.update({label: 0 for label, _ in texts + named})
    spelled = preferred_spellings(uses)
    labels = [respelled(value, spelled.__getitem__) for value in label_values(documents)]
    texts, named = ([(spelled[label], own) for label, own in pairs] for pairs in (texts, named))

    groups = [cell_text(document.column(group)) for document in documents] if group else None
    task, rows = TrainingSet.build(export.extractor, export.corpus, labels, groups, texts, named, codes=codes)
    if len(rows) < len(documents):
        log.warning("%s documents without a label are left out.", f"{len(documents) - len(rows):,}")
    if len(rows):
        for column in np.flatnonzero(task.labels.sizes == 0):
            log.warning(
                "No document has the label %r of the references or anchors.", task.labels.classes[column]
            )
    return task, [documents[row] for row in rows]


def label_values(documents: Sequence[Document]) -> list[Any]:
    """The documents' labels, as `Labels.of` takes them."""
    if any(document.multilabel or document.no_label_applies for document in documents):
        return [document.labels if document.labelled else None for document in documents]
    if doubled := [document.id for document in documents if len(document.labels) > 1]:
        raise InputError(
            f"Document {doubled[0]} has several labels, in a dataset of one label each. "
            "Choose one with `medgraph curate label`."
        )
    return [next(iter(document.labels), None) for document in documents]
