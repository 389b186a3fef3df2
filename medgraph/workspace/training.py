"""Training and evaluating on what the database holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from medgraph._util.progress import log
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.labelled_corpus import LabelledCorpus, training_set_of
from medgraph.classify.core.labels import Labels
from medgraph.classify.core.training_set import Knowledge, labelled_pairs, require_two_classes
from medgraph.classify.estimators import ConceptClassifier
from medgraph.classify.model import Model
from medgraph.classify.registry import method_named
from medgraph.errors import InputError
from medgraph.evaluation.result import Evaluation
from medgraph.evaluation.run import Plan, evaluate_documents
from medgraph.evaluation.saved_model import labelled_test_documents
from medgraph.extract.options import ExtractOptions
from medgraph.loader.documents import Document, DocumentSource, ReadOptions, read_documents
from medgraph.store.results import write_predictions, write_prototypes
from medgraph.workspace.curation import Curator
from medgraph.workspace.dataset import Dataset
from medgraph.workspace.ingestion import Spool, ingest
from medgraph.workspace.lookup import find_dataset
from medgraph.workspace.session import Session


def make_estimator(method: str, parameters: dict[str, Any]) -> ConceptClassifier:
    estimator: ConceptClassifier = method_named(method).estimator_class()()
    known = estimator.setting_names()
    if unknown := [name for name in parameters if name not in known]:
        raise InputError(f"The {method} method has no setting {unknown[0]!r}. It has: {', '.join(known)}.")
    estimator.set_params(**parameters).check_settings()
    return estimator


@dataclass(frozen=True)
class TrainingRequest:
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


def train(session: Session, request: TrainingRequest, estimator: ConceptClassifier) -> Model:
    estimator.check_knowledge(bool(request.described_labels))
    if request.source is None and not request.dataset and request.described_labels:
        name, extractor = "", session.extractor(request.extract, links=True)
        export = LabelledCorpus(extractor, [], Corpus.read(extractor, [], words=True))
    else:
        stored = _stored(session, request)
        name, export = stored.name, stored.export(estimator.uses_words, request.extract)
    task, _ = training_set_of(export, request.group, request.references, request.anchors)
    log.info("Training on %s documents", f"{len(task.labels):,}")
    model = estimator.train(task)
    if model.method == "prototype":
        with session.writing():
            write_prototypes(session.database, name, task, model)
    for restricted in (each["name"] for each in model.vocabulary.sources if each["restricted"]):
        log.warning("The model holds terms of %s, whose licence limits whom you may give it to.", restricted)
    return model


def evaluate(
    session: Session, request: TrainingRequest, plan: Plan, test: DocumentSource | None, store: bool
) -> Evaluation:
    plan.check(bool(request.references), test is not None)
    if store and test is not None:
        raise InputError(
            "Only out-of-fold predictions can be stored here. For a test file, use `predict --store`."
        )
    held_out = [] if test is None else labelled_test_documents(read_documents(test, request.read))
    stored = _stored(session, request)
    task, documents = training_set_of(
        _with_documents(stored.export(True, request.extract), held_out),
        request.group,
        request.references,
        request.anchors,
    )
    corrected = [edit["document"] for edit in Curator(session).edits() if edit.get("dataset") == stored.name]
    result = evaluate_documents(plan, task, documents, len(held_out), corrected)
    if store:
        with session.writing():
            method = plan.names[0]
            write_predictions(
                session.database,
                stored.name,
                f"{method}, out of fold",
                result.ids,
                result.predictions(method),
            )
    return result


def _stored(session: Session, request: TrainingRequest) -> Dataset:
    """The dataset to learn from. A source that cannot be learned from is refused before it is stored."""

    def check(name: str, spool: Spool) -> None:
        classes = Labels.of([], [*spool.spellings.values(), *request.described_labels]).classes
        if len(classes) < 2 and not session.untouched:
            edits = Curator(session).edits()
            curated = [label for edit in edits if edit.get("dataset") == name for label in edit["labels"]]
            classes = Labels.of([], classes + curated).classes
        require_two_classes(classes)
        if request.group:
            spool.first.column(request.group)
        if request.anchors:
            vocabulary = session.vocabulary(links=False)
            for _, concept in request.anchors:
                vocabulary.require(concept)

    source = request.source
    if source is None:
        return Dataset(session, find_dataset(session, request.dataset))
    if isinstance(source, Dataset):
        return source
    return Dataset(
        session, ingest(session, source, request.dataset, request.read, request.extract, check)["dataset"]
    )


def _with_documents(export: LabelledCorpus, more: Sequence[Document]) -> LabelledCorpus:
    added = Corpus.read(export.extractor, [document.full_text for document in more], words=True)
    return LabelledCorpus(export.extractor, [*export.documents, *more], Corpus.joined([export.corpus, added]))
