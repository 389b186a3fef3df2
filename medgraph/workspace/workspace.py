"""The way in to everything that is kept in Neo4j. Heavy libraries are imported by the method that needs them."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from medgraph import settings
from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor
from medgraph.extract.mentions import Mention
from medgraph.extract.options import ExtractOptions
from medgraph.extract.vocabulary import Vocabulary
from medgraph.files import StrPath
from medgraph.loader.documents import DocumentSource, ReadOptions, read_documents, source_path
from medgraph.progress import log
from medgraph.settings import Credentials
from medgraph.workspace import lookup
from medgraph.workspace.administration import Administration
from medgraph.workspace.curation import Curator
from medgraph.workspace.session import Session

if TYPE_CHECKING:
    from medgraph.classify.evaluation import Evaluation
    from medgraph.classify.model import Model
    from medgraph.classify.task import Knowledge
    from medgraph.report.document import DocumentView
    from medgraph.workspace import training
    from medgraph.workspace.dataset import Dataset
    from medgraph.workspace.ingestion import Spool


class Workspace:
    """The managed server of `home`, or the `server` given. Both default to the environment's settings.

    Closing a workspace leaves the managed server running, for the Browser; `db.stop()` stops it.
    """

    def __init__(self, home: StrPath | None = None, server: Credentials | None = None) -> None:
        folder = Path(home).expanduser().resolve() if home else settings.home()
        self.home = folder
        self._session = Session(folder, server or settings.own_server())
        self.db = Administration(self._session)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        self._session.disconnect()

    def load_ontology(self, source: StrPath = "mesh", *, add: bool = False, **filters: Any) -> dict[str, Any]:
        """Replace the vocabulary or `add` to it, and extract the stored documents again.

        The filters are `types`, `languages`, `term_sources` and `hierarchy_sources`; a table takes `encoding`.
        """
        from medgraph.loader.ontologies import read_ontology
        from medgraph.workspace import loading

        ontology = read_ontology(source, **filters)
        summary = ontology.summary()
        if add:
            ontology = loading.as_added(ontology, Path(source).resolve() if Path(source).exists() else None)
            del summary["links_to_unknown_concepts"]  # its parents are mostly the main ontology's
        return summary | self._after_load(loading.load(self._session, ontology, add))

    def remove_ontology(self, source: StrPath) -> dict[str, Any]:
        """Take out a table that was added."""
        from medgraph.workspace import loading

        return self._after_load(loading.remove_table(self._session, str(Path(source).resolve())))

    def _after_load(self, report: dict[str, Any]) -> dict[str, Any]:
        from medgraph.workspace.dataset import stored_datasets

        if dormant := report.get("edits_dormant"):
            log.warning(
                "These concepts are gone, and their edits are kept until they return: %s",
                ", ".join(dormant[:20]),
            )
        for dataset in stored_datasets(self._session):
            had_graphs = self._session.database.value("dataset/has_graphs", dataset=dataset.name)
            dataset.update(None if had_graphs else False)
        return report

    def vocabulary(self) -> Vocabulary:
        """The ontology and its edits as they are now, for use without a server."""
        return self._session.vocabulary()

    def search(self, text: str, limit: int = 20) -> list[dict[str, Any]]:
        """Concepts by id, source code or term, and then those whose name has all the words."""
        return lookup.search_concepts(self._session, text, limit)

    def concept(self, reference: str) -> dict[str, Any]:
        self._session.ready()
        if not (rows := self._session.database.run("ontology/show", id=reference)):
            vocabulary = self._session.vocabulary(links=False)
            rows = self._session.database.run(
                "ontology/show", id=vocabulary.ids([vocabulary.require(reference)])[0]
            )
        if not rows:
            raise InputError(
                f"{reference} was deleted from the database. Load the ontology again to restore it."
            )
        return rows[0]

    def extractor(self, options: ExtractOptions | None = None) -> Extractor:
        return self._session.extractor(options)

    def extract(self, texts: Iterable[str], options: ExtractOptions | None = None) -> list[list[Mention]]:
        return self.extractor(options).extract(texts)

    def ingest(
        self,
        source: DocumentSource,
        dataset: str | None = None,
        *,
        read: ReadOptions | None = None,
        extract: ExtractOptions | None = None,
        graphs: bool | None = None,
        scheduler: str | None = None,
    ) -> "Dataset":
        """Make a dataset hold exactly the source's documents. Graphs are written unless there are very many."""
        return self._ingest(source, dataset, read, extract, graphs, scheduler)

    def _ingest(
        self,
        source: DocumentSource,
        name: str | None,
        read: ReadOptions | None,
        extract: ExtractOptions | None,
        graphs: bool | None = False,
        scheduler: str | None = None,
        check: "Callable[[str, Spool], None] | None" = None,
    ) -> "Dataset":
        from medgraph.workspace import ingestion
        from medgraph.workspace.dataset import Dataset

        path = source_path(source)
        if not (name := name or (str(path.resolve()) if path else None)):
            raise InputError("Documents that come from no file need a dataset name.")
        with ingestion.spooled(self._session, source, read) as spool, self._session.writing():
            if check:
                check(name, spool)
            self._session.ready()
            options = self.extractor(extract).options  # wrong options must fail before anything is written
            dataset = Dataset(self._session, name, ingestion.store(self._session, name, spool, options))
            dataset.report["graphs_written"] = dataset.update(graphs, scheduler)
        return dataset

    def datasets(self) -> list[dict[str, Any]]:
        return [] if self._session.untouched else self._session.database.run("datasets")

    def dataset(self, name: StrPath | None = None) -> "Dataset":
        """By its name or its file. Without either, the only one."""
        from medgraph.workspace.dataset import Dataset

        return Dataset(self._session, lookup.find_dataset(self._session, str(name) if name else None))

    def dataset_of(self, document: str, dataset: str | None = None) -> "Dataset":
        return self.dataset(lookup.find_document(self._session, document, dataset))

    def document(self, document: str, dataset: str | None = None) -> "DocumentView":
        return self.dataset_of(document, dataset).document(document)

    def train(
        self,
        source: "Dataset | DocumentSource | None" = None,
        method: str = "graph",
        *,
        dataset: str | None = None,
        references: "Knowledge" = None,
        anchors: "Knowledge" = None,
        group: str | None = None,
        read: ReadOptions | None = None,
        extract: ExtractOptions | None = None,
        **parameters: Any,
    ) -> "Model":
        """Learn from a stored dataset, from a source that is ingested first, or from references and anchors alone.

        `group` names a column, such as the patient, whose documents stay together in the inner folds.
        `parameters` are those of the method's estimator.
        """
        from medgraph.classify.corpus import Corpus
        from medgraph.store.results import write_prototypes
        from medgraph.workspace import training
        from medgraph.workspace.dataset import Export

        estimator = training.make_estimator(method, parameters)
        knowledge = training.Priors.read(references, anchors, (read or ReadOptions()).encoding)
        estimator.check_knowledge(bool(knowledge.labels))
        if source is None and not dataset and knowledge.labels:
            name, extractor = "", self._session.extractor(extract, links=True)
            export = Export(extractor, [], Corpus.read(extractor, [], words=True))
        else:
            stored = self._labelled(source, dataset, read, extract, knowledge, group)
            name, export = stored.name, stored.export(estimator.uses_words, extract)
        task, _ = training.make_task(export, knowledge, group)
        log.info("Training the %s method on %s documents", method, f"{len(task.labels):,}")
        model = estimator.train(task)
        if method == "prototype":
            with self._session.writing():
                write_prototypes(self._session.database, name, task, model)
        for restricted in (each["name"] for each in model.vocabulary.sources if each["restricted"]):
            log.warning(
                "The model holds terms of %s, whose licence limits whom you may give it to.", restricted
            )
        return model

    def _labelled(
        self,
        source: "Dataset | DocumentSource | None",
        name: str | None,
        read: ReadOptions | None,
        extract: ExtractOptions | None,
        knowledge: "training.Priors",
        group: str | None,
    ) -> "Dataset":
        """The dataset to learn from. A source that cannot be learned from is refused before it is stored."""
        from medgraph.classify.labels import Labels
        from medgraph.classify.task import require_two_classes
        from medgraph.workspace.dataset import Dataset

        def check(name: str, spool: "Spool") -> None:
            classes = Labels.of([], [*spool.spellings.values(), *knowledge.labels]).classes
            if len(classes) < 2 and not self._session.untouched:
                edits = self.curator().edits()
                curated = [label for edit in edits if edit.get("dataset") == name for label in edit["labels"]]
                classes = Labels.of([], classes + curated).classes
            require_two_classes(classes)
            if group:
                spool.first.column(group)
            if knowledge.anchors:
                vocabulary = self._session.vocabulary(links=False)
                for _, concept in knowledge.anchors:
                    vocabulary.require(concept)

        if source is None or isinstance(source, Dataset):
            return self.dataset(name) if source is None else source
        return self._ingest(source, name, read, extract, check=check)

    def evaluate(
        self,
        source: "Dataset | DocumentSource | None" = None,
        methods: Sequence[str] = ("graph",),
        *,
        dataset: str | None = None,
        test: DocumentSource | None = None,
        folds: int = 5,
        references: "Knowledge" = None,
        anchors: "Knowledge" = None,
        group: str | None = None,
        store: bool = False,
        seed: int = 0,
        read: ReadOptions | None = None,
        extract: ExtractOptions | None = None,
    ) -> "Evaluation":
        """Compare methods and baselines, always with `tfidf`, on the same folds or on a `test` source.

        With `store`, the first method's out-of-fold predictions are kept for the `misclassified` query.
        """
        from medgraph.classify import evaluation
        from medgraph.store.results import write_predictions
        from medgraph.workspace import training

        knowledge = training.Priors.read(references, anchors, (read or ReadOptions()).encoding)
        names = evaluation.check_plan(
            [methods] if isinstance(methods, str) else methods, folds, bool(knowledge.references)
        )
        if store and test is not None:
            raise InputError(
                "Only out-of-fold predictions can be stored here. For a test file, use `predict --store`."
            )
        held_out = [] if test is None else list(read_documents(test, read))
        if test is not None and not any(document.labels for document in held_out):
            raise InputError("The test documents have no labels. Name their column with --label-column.")
        stored = self._labelled(source, dataset, read, extract, knowledge, group)
        task, documents = training.make_task(
            training.with_documents(stored.export(True, extract), held_out), knowledge, group
        )
        test_size = sum(bool(document.labels) for document in held_out)
        result = evaluation.evaluate(
            task, [document.id for document in documents], names, folds, test_size, seed
        )
        if store:
            with self._session.writing():
                write_predictions(
                    self._session.database,
                    stored.name,
                    f"{names[0]}, out of fold",
                    result.ids,
                    result.predictions(names[0]),
                )
        return result

    def store_predictions(
        self,
        model: "Model",
        dataset: "Dataset",
        name: str = "model",
        top: int = 0,
        min_probability: float = 0.0,
        keep: Sequence[str] = (),
    ) -> list[dict[str, Any]]:
        """Predict a stored dataset and keep the answers as PREDICTED links, apart from the labels."""
        from medgraph.batch import prediction_rows
        from medgraph.store.results import write_predictions

        with self._session.writing():
            documents = dataset.documents()
            predictions = model.classify([document.text for document in documents], top, min_probability)
            rows = list(prediction_rows(documents, predictions, keep))
            write_predictions(
                self._session.database, dataset.name, name, [row["id"] for row in rows], predictions
            )
        return rows

    def suggest(
        self, dataset: "Dataset | None" = None, limit: int = 20, kinds: Sequence[str] = ()
    ) -> dict[str, list[dict[str, Any]]]:
        """What to fix next: unmatched `phrases`, doubtful `labels`, and `unlabelled` documents worth a label."""
        from medgraph.workspace.suggesting import suggest

        return suggest((self.dataset() if dataset is None else dataset).export(words=True), limit, kinds)

    def curator(self, by: str | None = None) -> Curator:
        """`by` is recorded with each edit; by default the login name."""
        return Curator(self._session, by)

    def query(self, name: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """Run a query of the library. Concepts may be given by name."""
        from medgraph.workspace.exploring import run_query

        return run_query(self._session, name, parameters)

    def browser_link(self, document: str | None = None, dataset: str | None = None) -> str:
        from medgraph.workspace.exploring import browser_link

        return browser_link(self._session, document, dataset)
