"""A stored dataset. Whatever it gives is first brought up to date with the curators' edits."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import orjson

from medgraph._util.progress import track
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.labelled_corpus import LabelledCorpus
from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor
from medgraph.extract.flags import CHANNELS
from medgraph.extract.options import ExtractOptions
from medgraph.extract.vocabulary.vocabulary import Vocabulary
from medgraph.graphs.enrichment import GraphSpace
from medgraph.graphs.matrices import Matrix
from medgraph.loader.documents import Document
from medgraph.report.document import DocumentView
from medgraph.store.documents import erase_documents
from medgraph.store.edits import with_stored_ancestry
from medgraph.store.graphs import fit_space, read_similar_pairs, write_graphs
from medgraph.store.mentions import StoredCounts
from medgraph.workspace.ingestion import finish_pending
from medgraph.workspace.session import Session
from medgraph.workspace.upkeep import Upkeep, options_of

if TYPE_CHECKING:
    from medgraph.classify.model import Model

# A larger dataset's graphs are written one by one, when they are asked for.
EAGER_GRAPHS_UP_TO = 20_000
_LARGEST_KERNEL = 30_000


class ConceptMatrix(NamedTuple):
    matrix: Matrix
    concepts: list[str]  # the id of each row and column


class KernelMatrix(NamedTuple):
    matrix: Matrix
    documents: list[str]  # the id of each row and column
    concepts: list[str]  # those that the graphs are made of


class Dataset:
    def __init__(self, session: Session, name: str, report: dict[str, Any] | None = None) -> None:
        self.name = name
        self.report = report or {}  # what the ingest that gave this object did
        self._session = session
        self._upkeep = Upkeep(session, name)

    def __repr__(self) -> str:
        return f"Dataset({self.name!r})"

    def __len__(self) -> int:
        with self._upkeep.whole() as state:
            return int(state["documents"])

    def documents(self) -> list[Document]:
        """In the order of their file, with the curators' labels."""
        return self.export(words=False).documents

    def similarity_matrix(self) -> ConceptMatrix:
        """S, over the concepts that the documents affirm."""
        vocabulary, _, space = self._graphs()
        return ConceptMatrix(space.similarity_matrix, vocabulary.ids(space.concepts.keys))

    def adjacency(self, document: str) -> ConceptMatrix:
        """A document's matrix E, over the same concepts as S. Its stored graph is the same."""
        with self._upkeep.current() as (state, vocabulary):
            space = self._upkeep.space(state, vocabulary)
            page = self._write_graph(document, space, vocabulary)
        counts = page.counts["count"][[page.ids.index(document)]]
        return ConceptMatrix(space.adjacency(counts), vocabulary.ids(space.concepts.keys))

    def kernel(self, fit_on: Iterable[str]) -> KernelMatrix:
        """The kernel of all documents. srw uses labels, so it and S come only from the ids in `fit_on`."""
        vocabulary, stored, space = self._graphs([fit_on] if isinstance(fit_on, str) else list(fit_on))
        if len(stored.ids) > _LARGEST_KERNEL:
            raise InputError(
                f"A kernel matrix is limited to {_LARGEST_KERNEL:,} documents. Training needs none."
            )
        features = space.features(stored.counts["count"])
        return KernelMatrix(features @ features.T, stored.ids, vocabulary.ids(space.concepts.keys))

    def similar(self, document: str, limit: int = 10) -> list[dict[str, Any]]:
        """The nearest other documents by the graph kernel, with the concepts that bring them nearest."""
        self._upkeep.position(document)
        vocabulary, stored, space = self._graphs()
        features, row = space.features(stored.counts["count"]), stored.ids.index(document)
        own = features[[row]].toarray()[0]
        nearness = features @ own
        nearness[row] = 0
        neighbours = []
        for other in np.argsort(-nearness, kind="stable")[: min(max(limit, 0), np.count_nonzero(nearness))]:
            shared = (features[[other]].toarray()[0] * own)[: len(space.concepts)]
            heaviest = space.concepts.keys[
                np.argsort(-shared, kind="stable")[: min(5, np.count_nonzero(shared))]
            ]
            similarity = round(float(nearness[other]), 6)
            neighbours.append(
                {
                    "id": stored.ids[other],
                    "similarity": similarity,
                    "labels": stored.labels[other],
                    "shared": vocabulary.names(heaviest),
                }
            )
        return neighbours

    def document(self, document: str) -> DocumentView:
        """Its text, mentions and stored graph, for Jupyter, NetworkX and py2neo."""
        with self._upkeep.current() as (state, vocabulary):
            page = self._write_graph(document, self._upkeep.space(state, vocabulary), vocabulary)
            database, row = self._session.database, page.ids.index(document)
            text = database.value("dataset/texts", **self._upkeep.page_of(document))[row][1]
            graph = database.run("dataset/read_graph", dataset=self.name, id=document)[0]
        (mentions,) = Extractor(vocabulary, options_of(state)).extract([text])
        return DocumentView(document, text, page.labels[row], mentions, graph["nodes"], graph["links"])

    def update(self, graphs: bool | Sequence[str] | None = False, scheduler: str | None = None) -> int:
        """Bring the mentions up to date, and the graphs: all, those of some ids or, with None, all if that is quick.

        Gives the number of graphs written.
        """
        with self._upkeep.current(scheduler) as (state, vocabulary):
            if not (state["documents"] <= EAGER_GRAPHS_UP_TO if graphs is None else graphs):
                return 0
            space = self._upkeep.space(state, vocabulary)
            pages = (
                [self._upkeep.page_of(each) for each in graphs]
                if isinstance(graphs, Sequence)
                else self._upkeep.pages(state)
            )
            database = self._session.database
            stored = (StoredCounts.read(database, page, vocabulary) for page in track(pages, "Graphs"))
            return write_graphs(database, self.name, stored, space, vocabulary)

    def remove(self, documents: Sequence[str]) -> None:
        """Erase documents, with their graphs and the curators' labels."""
        documents = [documents] if isinstance(documents, str) else documents
        with self._upkeep.whole():
            for document in documents:
                self._upkeep.position(document)
            erase_documents(self._session.database, self.name, documents, keep_edits=False)

    def delete(self) -> None:
        with self._session.writing():
            self._session.database.run("dataset/write", dataset=self.name, changes={"pending": "delete"})
            finish_pending(self._session, self.name, {"pending": "delete"})

    def export(self, words: bool, options: ExtractOptions | None = None) -> LabelledCorpus:
        """All that training needs. The counts and the ancestry are Cypher's."""
        with self._upkeep.whole() as state:
            extractor = self._session.extractor(options or options_of(state), links=True)
            documents: list[Document] = []
            parts: list[Corpus] = []

            def keep(rows: list[Any], corpus: Corpus) -> None:
                documents.extend(map(_document, rows))
                parts.append(corpus)

            # Every text is read again, so even one that a curator changed in Cypher counts.
            self._upkeep.extract(state, extractor, words, keep=keep)
            stored = StoredCounts.joined(list(self._upkeep.counts(state, extractor.vocabulary)))
            mentioned = np.unique(np.concatenate([stored.counts[name].indices for name in CHANNELS]))
            vocabulary = with_stored_ancestry(self._session.database, extractor.vocabulary, mentioned)
        if [document.id for document in documents] != stored.ids or not documents:
            raise InputError(
                f"The dataset {self.name} is empty, or was edited while it was read. Ingest it, or try again."
            )
        for document, labels in zip(documents, stored.labels, strict=True):
            document.labels, document.multilabel = labels, state["multilabel"]
        corpus = Corpus.joined(parts)
        pairs = cache(partial(read_similar_pairs, self._session.database, self.name, vocabulary))
        corpus = replace(
            corpus, vocabulary=vocabulary, counts=corpus.counts | stored.counts, stored_pairs=pairs
        )
        return LabelledCorpus(Extractor(vocabulary, extractor.options), documents, corpus)

    def store_predictions_lazily(
        self, model: "Model", name: str, top: int = 0, min_probability: float = 0.0, keep: Sequence[str] = ()
    ) -> Iterator[list[dict[str, Any]]]:
        """As `Workspace.store_predictions`, but each batch is predicted and stored as it is taken."""
        from medgraph.batch import prediction_rows
        from medgraph.store.results import write_predictions

        with self._upkeep.whole() as state:
            for batch in self._upkeep.texts(state):
                documents = list(map(_document, batch))
                predictions = model.classify([document.text for document in documents], top, min_probability)
                rows = list(prediction_rows(documents, predictions, keep))
                write_predictions(
                    self._session.database, self.name, name, [row["id"] for row in rows], predictions
                )
                yield rows

    def _graphs(self, fit_on: list[str] | None = None) -> tuple[Vocabulary, StoredCounts, GraphSpace]:
        with self._upkeep.current() as (state, vocabulary):
            stored = StoredCounts.joined(list(self._upkeep.counts(state, vocabulary)))
            if unknown := set(fit_on or ()) - set(stored.ids):
                raise InputError(f"The dataset {self.name} has no document {min(unknown)!r}.")
            chosen = None if fit_on is None else set(fit_on)
            return (
                vocabulary,
                stored,
                fit_space(self._session.database, self.name, [stored], vocabulary, chosen),
            )

    def _write_graph(self, document: str, space: GraphSpace, vocabulary: Vocabulary) -> StoredCounts:
        page = StoredCounts.read(self._session.database, self._upkeep.page_of(document), vocabulary)
        write_graphs(self._session.database, self.name, [page], space, vocabulary)
        return page


def stored_datasets(session: Session) -> list[Dataset]:
    """All of them, after finishing any ingest or deletion that was interrupted."""
    with session.writing():
        for name in session.database.value("dataset/names"):
            if (state := session.database.value("dataset/read", dataset=name)).get("pending"):
                finish_pending(session, name, state)
        return [Dataset(session, name) for name in session.database.value("dataset/names")]


def _document(row: list[Any]) -> Document:
    return Document(row[0], row[1], columns=orjson.loads(row[2]))
