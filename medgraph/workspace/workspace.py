"""The way in to everything that is kept in Neo4j. Heavy libraries are imported by the method that needs them."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from medgraph import settings
from medgraph._util.files import StrPath
from medgraph._util.progress import log
from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor
from medgraph.extract.mentions import Mention
from medgraph.extract.options import ExtractOptions
from medgraph.extract.vocabulary.vocabulary import Vocabulary
from medgraph.loader.documents import DocumentSource, ReadOptions
from medgraph.settings import Credentials
from medgraph.workspace import lookup
from medgraph.workspace.administration import Administration
from medgraph.workspace.curation import Curator
from medgraph.workspace.session import Session

if TYPE_CHECKING:
    from medgraph.classify.core.training_set import Knowledge
    from medgraph.classify.model import Model
    from medgraph.evaluation.result import Evaluation
    from medgraph.report.document import DocumentView
    from medgraph.workspace.dataset import Dataset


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

    def load_ontology(
        self, source: StrPath = "clinical", *, add: bool = False, **filters: Any
    ) -> dict[str, Any]:
        """Replace the vocabulary or `add` to it, and extract the stored documents again.

        The filters are `types`, `languages`, `term_sources` and `hierarchy_sources`; a table takes `encoding`.
        """
        from medgraph.loader.ontologies.formats import read_ontology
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
        from medgraph.workspace import ingestion
        from medgraph.workspace.dataset import Dataset

        report = ingestion.ingest(self._session, source, dataset, read, extract)
        stored = Dataset(self._session, report["dataset"], report)
        report["graphs_written"] = stored.update(graphs, scheduler)
        return stored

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
        from medgraph.workspace import training

        estimator = training.make_estimator(method, parameters)
        request = training.TrainingRequest.gather(source, dataset, references, anchors, group, read, extract)
        return training.train(self._session, request, estimator)

    def evaluate(
        self,
        source: "Dataset | DocumentSource | None" = None,
        methods: Sequence[str] = ("graph",),
        *,
        dataset: str | None = None,
        test: DocumentSource | None = None,
        folds: int = 5,
        split_by: str | None = None,
        test_from: str | date | None = None,
        settings: Mapping[str, Any] | None = None,
        positive: Any = None,
        by: str | None = None,
        references: "Knowledge" = None,
        anchors: "Knowledge" = None,
        group: str | None = None,
        store: bool = False,
        seed: int = 0,
        read: ReadOptions | None = None,
        extract: ExtractOptions | None = None,
    ) -> "Evaluation":
        """Compare methods and baselines, always with `tfidf`, on the same folds or test documents.

        Parameters
        ----------
        source : Dataset, path, table or list, optional
            The labelled documents. A source that is not yet a dataset is ingested.
        methods : sequence of str, default ("graph",)
            Methods, their variants and baselines. The first one gets the detailed tables.
        dataset : str, optional
            The dataset's name.
        test : path, table or list, optional
            Test on these documents, in place of cross-validation.
        folds : int, default 5
            The folds of the cross-validation.
        split_by : str, optional
            A column of dates, for a split in time in place of cross-validation.
        test_from : str or date, optional
            With `split_by`, the first day of the test documents.
        settings : mapping, optional
            Parameters, each for all of the methods that have it.
        positive : label, optional
            The label whose F1, sensitivity, specificity and PPV lead the result.
        by : str, optional
            A column, such as the site, for each of whose values there are figures too.
        references : path, mapping or pairs, optional
            Texts that describe each class.
        anchors : path, mapping or pairs, optional
            Concepts that stand for each class.
        group : str, optional
            A column, such as the patient, whose documents stay on one side of every split.
        store : bool, default False
            Keep the first method's out-of-fold predictions for the `misclassified` query.
        seed : int, default 0
            The seed of the folds, the methods and the intervals.
        read : ReadOptions, optional
            How to read `source` and `test`.
        extract : ExtractOptions, optional
            What to extract. By default, the dataset's own options.

        Returns
        -------
        Evaluation
            The figures of each method.
        """
        from medgraph.evaluation.run import Plan
        from medgraph.workspace import training

        request = training.TrainingRequest.gather(source, dataset, references, anchors, group, read, extract)
        names = [methods] if isinstance(methods, str) else methods
        plan = Plan(names, folds, seed, settings or {}, split_by, test_from, positive, by)
        return training.evaluate(self._session, request, plan, test, store)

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
        batches = dataset.store_predictions_lazily(model, name, top, min_probability, keep)
        return [row for batch in batches for row in batch]

    def suggest(
        self, dataset: "Dataset | None" = None, limit: int = 20, kinds: Sequence[str] = ()
    ) -> dict[str, list[dict[str, Any]]]:
        """What to fix next: unmatched `phrases`, doubtful `labels`, and `unlabelled` documents worth a label."""
        from medgraph.curation.suggesting import suggest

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
