"""Training and evaluating on what the database holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from medgraph._util.label_spelling import label_key
from medgraph._util.progress import log
from medgraph.classify import evaluation
from medgraph.classify.corpus import Corpus
from medgraph.classify.estimators import METHODS, ConceptClassifier
from medgraph.classify.labels import Labels
from medgraph.classify.model import Model
from medgraph.classify.task import Knowledge, Task, labelled_pairs, require_two_classes
from medgraph.errors import InputError
from medgraph.extract.options import ExtractOptions
from medgraph.loader.documents import Document, DocumentSource, ReadOptions, read_documents
from medgraph.loader.tables import cell_text
from medgraph.store.results import write_predictions, write_prototypes
from medgraph.workspace.curation import Curator
from medgraph.workspace.dataset import Dataset, Export
from medgraph.workspace.ingestion import Spool, ingest
from medgraph.workspace.lookup import find_dataset
from medgraph.workspace.session import Session

_TELLING_CONCEPTS = 6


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
class Material:
    """What the user gave to learn from. References and anchors are (label, text) pairs, read once."""

    source: Dataset | DocumentSource | None = None
    dataset: str | None = None
    references: Sequence[tuple[Any, str]] = ()
    anchors: Sequence[tuple[Any, str]] = ()
    group: str | None = None
    read: ReadOptions | None = None
    extract: ExtractOptions | None = None

    @classmethod
    def gather(
        cls,
        source: Dataset | DocumentSource | None,
        dataset: str | None,
        references: Knowledge,
        anchors: Knowledge,
        group: str | None,
        read: ReadOptions | None,
        extract: ExtractOptions | None,
    ) -> Self:
        encoding = (read or ReadOptions()).encoding
        texts, concepts = (
            labelled_pairs(references, "references", encoding),
            labelled_pairs(anchors, "anchors", encoding),
        )
        return cls(source, dataset, texts, concepts, group, read, extract)

    @property
    def described_labels(self) -> list[Any]:
        return [label for label, _ in (*self.references, *self.anchors)]


def train(session: Session, material: Material, estimator: ConceptClassifier) -> Model:
    estimator.check_knowledge(bool(material.described_labels))
    if material.source is None and not material.dataset and material.described_labels:
        name, extractor = "", session.extractor(material.extract, links=True)
        export = Export(extractor, [], Corpus.read(extractor, [], words=True))
    else:
        stored = _stored(session, material)
        name, export = stored.name, stored.export(estimator.uses_words, material.extract)
    task, _ = make_task(export, material)
    log.info("Training on %s documents", f"{len(task.labels):,}")
    model = estimator.train(task)
    if model.method == "prototype":
        with session.writing():
            write_prototypes(session.database, name, task, model)
    for restricted in (each["name"] for each in model.vocabulary.sources if each["restricted"]):
        log.warning("The model holds terms of %s, whose licence limits whom you may give it to.", restricted)
    return model


def evaluate(
    session: Session,
    material: Material,
    methods: Sequence[str],
    test: DocumentSource | None,
    folds: int,
    store: bool,
    seed: int,
) -> evaluation.Evaluation:
    names = evaluation.check_plan(methods, folds, bool(material.references))
    if store and test is not None:
        raise InputError(
            "Only out-of-fold predictions can be stored here. For a test file, use `predict --store`."
        )
    held_out = [] if test is None else list(read_documents(test, material.read))
    test_size = sum(bool(document.labels) for document in held_out)
    if test is not None and not test_size:
        raise InputError("The test documents have no labels. Name their column with --label-column.")
    stored = _stored(session, material)
    task, documents = make_task(_with_documents(stored.export(True, material.extract), held_out), material)
    telling: dict[Any, list[str]] = {}
    for row in session.database.run("telling_concepts", dataset=stored.name, limit=_TELLING_CONCEPTS):
        telling.setdefault(label_key(row["label"]), []).append(row["name"])
    result = evaluation.evaluate(task, [document.id for document in documents], names, folds, test_size, seed)
    if store:
        with session.writing():
            predictions = result.predictions(names[0])
            write_predictions(
                session.database, stored.name, f"{names[0]}, out of fold", result.ids, predictions
            )
    return replace(result, concepts=[telling.get(label_key(label), []) for label in task.labels.classes])


def _stored(session: Session, material: Material) -> Dataset:
    """The dataset to learn from. A source that cannot be learned from is refused before it is stored."""

    def check(name: str, spool: Spool) -> None:
        classes = Labels.of([], [*spool.spellings.values(), *material.described_labels]).classes
        if len(classes) < 2 and not session.untouched:
            edits = Curator(session).edits()
            curated = [label for edit in edits if edit.get("dataset") == name for label in edit["labels"]]
            classes = Labels.of([], classes + curated).classes
        require_two_classes(classes)
        if material.group:
            spool.first.column(material.group)
        if material.anchors:
            vocabulary = session.vocabulary(links=False)
            for _, concept in material.anchors:
                vocabulary.require(concept)

    source = material.source
    if source is None:
        return Dataset(session, find_dataset(session, material.dataset))
    if isinstance(source, Dataset):
        return source
    return Dataset(
        session, ingest(session, source, material.dataset, material.read, material.extract, check)["dataset"]
    )


def _with_documents(export: Export, more: Sequence[Document]) -> Export:
    added = Corpus.read(export.extractor, [document.full_text for document in more], words=True)
    return Export(export.extractor, [*export.documents, *more], Corpus.joined([export.corpus, added]))


def make_task(export: Export, material: Material) -> tuple[Task, list[Document]]:
    """The task, and its documents: the labelled ones."""
    documents, group = export.documents, material.group
    multilabel = any(document.multilabel for document in documents)
    if not multilabel and (doubled := [document.id for document in documents if len(document.labels) > 1]):
        raise InputError(
            f"Document {doubled[0]} has several labels, in a dataset of one label each. "
            "Choose one with `medgraph curate label`."
        )
    labels = [document.labels if multilabel else next(iter(document.labels), None) for document in documents]
    groups = [cell_text(document.column(group)) for document in documents] if group else None
    task, rows = Task.build(
        export.extractor, export.corpus, labels, groups, material.references, material.anchors
    )
    if len(rows) < len(documents):
        log.warning("%s documents without a label are left out.", f"{len(documents) - len(rows):,}")
    if len(rows):
        for column in np.flatnonzero(~task.labels.matrix.any(axis=0)):
            log.warning(
                "No document has the label %r of the references or anchors.", task.labels.classes[column]
            )
    return task, [documents[row] for row in rows]
