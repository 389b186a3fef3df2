"""A stored dataset. Whatever it gives is first brought up to date with the curators' edits."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import orjson

from medgraph.classify.corpus import CHANNELS, Corpus
from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor, in_batches
from medgraph.extract.options import ExtractOptions
from medgraph.extract.vocabulary import Vocabulary
from medgraph.graphs.enrichment import GraphSpace
from medgraph.graphs.matrices import Matrix
from medgraph.loader.documents import Document
from medgraph.parallel import map_batches
from medgraph.progress import track
from medgraph.report.document import DocumentView
from medgraph.store.documents import erase_documents
from medgraph.store.edits import with_stored_ancestry
from medgraph.store.graphs import fit_space, write_graphs
from medgraph.store.mentions import StoredCounts, write_mentions
from medgraph.workspace.ingestion import finish_pending
from medgraph.workspace.session import Session

# A larger dataset's graphs are written one by one, when they are asked for.
EAGER_GRAPHS_UP_TO = 20_000
_PAGE = 1000
_LARGEST_KERNEL = 30_000


class ConceptMatrix(NamedTuple):
    matrix: Matrix
    concepts: list[str]  # the id of each row and column


class KernelMatrix(NamedTuple):
    matrix: Matrix
    documents: list[str]  # the id of each row and column
    concepts: list[str]  # those that the graphs are made of


class Export(NamedTuple):
    extractor: Extractor
    documents: list[Document]
    corpus: Corpus


class Dataset:
    def __init__(self, session: Session, name: str, report: dict[str, Any] | None = None) -> None:
        self.name = name
        self.report = report or {}  # what the ingest that gave this object did
        self._session = session

    def __repr__(self) -> str:
        return f"Dataset({self.name!r})"

    def __len__(self) -> int:
        with self._whole() as state:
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
        with self._current() as (state, vocabulary):
            space = self._space(state, vocabulary)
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
        self._position(document)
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
        with self._current() as (state, vocabulary):
            page = self._write_graph(document, self._space(state, vocabulary), vocabulary)
            database, row = self._session.database, page.ids.index(document)
            text = database.value("dataset/texts", **self._page_of(document))[row][1]
            graph = database.run("dataset/read_graph", dataset=self.name, id=document)[0]
        (mentions,) = Extractor(vocabulary, _options(state)).extract([text])
        return DocumentView(document, text, page.labels[row], mentions, graph["nodes"], graph["links"])

    def update(self, graphs: bool | Sequence[str] | None = False, scheduler: str | None = None) -> int:
        """Bring the mentions up to date, and the graphs: all, those of some ids or, with None, all if that is quick.

        Gives the number of graphs written.
        """
        with self._current(scheduler) as (state, vocabulary):
            if not (state["documents"] <= EAGER_GRAPHS_UP_TO if graphs is None else graphs):
                return 0
            space = self._space(state, vocabulary)
            pages = (
                [self._page_of(each) for each in graphs]
                if isinstance(graphs, Sequence)
                else self._pages(state)
            )
            database = self._session.database
            stored = (StoredCounts.read(database, page, vocabulary) for page in track(pages, "Graphs"))
            return write_graphs(database, self.name, stored, space, vocabulary)

    def remove(self, documents: Sequence[str]) -> None:
        """Erase documents, with their graphs and the curators' labels."""
        documents = [documents] if isinstance(documents, str) else documents
        with self._whole():
            for document in documents:
                self._position(document)
            erase_documents(self._session.database, self.name, documents, keep_edits=False)

    def delete(self) -> None:
        with self._session.writing():
            self._session.database.run("dataset/write", dataset=self.name, changes={"pending": "delete"})
            finish_pending(self._session, self.name, {"pending": "delete"})

    def export(self, words: bool, options: ExtractOptions | None = None) -> Export:
        """All that training needs. The counts and the ancestry are Cypher's."""
        database = self._session.database
        with self._whole() as state:
            extractor = self._session.extractor(options or _options(state), links=True)
            vocabulary = extractor.vocabulary
            # Every text is read again, so even one that a curator changed in Cypher counts.
            batches = list(self._extract(state, extractor, words))
            stored = StoredCounts.joined(list(self._counts(state, vocabulary)))
            mentioned = np.unique(np.concatenate([stored.counts[name].indices for name in CHANNELS]))
            vocabulary = with_stored_ancestry(database, vocabulary, mentioned)
        rows = [row for batch, _ in batches for row in batch]
        if [row[0] for row in rows] != stored.ids or not rows:
            raise InputError(
                f"The dataset {self.name} is empty, or was edited while it was read. Ingest it, or try again."
            )
        documents = [
            Document(row[0], row[1], labels, state["multilabel"], columns=orjson.loads(row[2]))
            for row, labels in zip(rows, stored.labels, strict=True)
        ]
        corpus = Corpus.joined([part for _, part in batches])
        corpus = replace(corpus, vocabulary=vocabulary, counts=corpus.counts | stored.counts)
        return Export(Extractor(vocabulary, extractor.options), documents, corpus)

    @contextmanager
    def _whole(self) -> Iterator[dict[str, Any]]:
        """The dataset's state under the write lock, with nothing half written."""
        with self._session.writing():
            self._session.ready()
            database = self._session.database
            state = database.value("dataset/read", dataset=self.name)
            if state and state.get("pending"):
                state = finish_pending(self._session, self.name, state)
            if not state:
                raise InputError(f"There is no dataset {self.name}. See `medgraph dataset list`.")
            if database.value("dataset/adopt", dataset=self.name):
                state["extracted"] = None
            database.run("dataset/overrule_labels", dataset=self.name)
            yield {"size": 0, "multilabel": False} | state

    @contextmanager
    def _current(self, scheduler: str | None = None) -> Iterator[tuple[dict[str, Any], Vocabulary]]:
        with self._whole() as state:
            extractor = self._session.extractor(_options(state))
            if state.get("extracted") != extractor.fingerprint:
                for _ in self._extract(state, extractor, False, scheduler):
                    pass
            yield state, extractor.vocabulary

    def _extract(
        self, state: dict[str, Any], extractor: Extractor, words: bool, scheduler: str | None = None
    ) -> Iterator[tuple[list[Any], Corpus]]:
        database = self._session.database
        stale = state.get("extracted") != extractor.fingerprint
        if stale:  # until all are written, the mentions belong to no one extractor
            database.run("dataset/write", dataset=self.name, changes={"extracted": None})
        rows = (
            row
            for page in track(self._pages(state), "Mentions")
            for row in database.value("dataset/texts", **page)
        )
        batches = in_batches(rows, lambda row: len(row[1]))
        # Neo4j is the slow end, so local worker processes would not pay.
        for batch, counts in map_batches(_count, (extractor, words), batches, scheduler, workers=1):
            write_mentions(database, self.name, batch, counts, extractor.vocabulary)
            yield batch, Corpus(extractor.vocabulary, np.array([row[1] for row in batch], object), counts)
        if stale:
            database.run("dataset/write", dataset=self.name, changes={"extracted": extractor.fingerprint})

    def _pages(self, state: dict[str, Any]) -> list[dict[str, Any]]:
        return [
            {"dataset": self.name, "from": start, "to": start + _PAGE}
            for start in range(-1, state["size"], _PAGE)
        ]

    def _position(self, document: str) -> int:
        for row in self._session.database.run("dataset/find_document", id=document):
            if row["dataset"] == self.name:
                return -1 if row["position"] is None else int(row["position"])
        raise InputError(f"The dataset {self.name} has no document {document!r}.")

    def _page_of(self, document: str) -> dict[str, Any]:
        position = self._position(document)
        return {"dataset": self.name, "from": position, "to": position + 1}

    def _counts(self, state: dict[str, Any], vocabulary: Vocabulary) -> Iterator[StoredCounts]:
        return (StoredCounts.read(self._session.database, page, vocabulary) for page in self._pages(state))

    def _space(self, state: dict[str, Any], vocabulary: Vocabulary) -> GraphSpace:
        return fit_space(self._session.database, self.name, self._counts(state, vocabulary), vocabulary)

    def _graphs(self, fit_on: list[str] | None = None) -> tuple[Vocabulary, StoredCounts, GraphSpace]:
        with self._current() as (state, vocabulary):
            stored = StoredCounts.joined(list(self._counts(state, vocabulary)))
            if unknown := set(fit_on or ()) - set(stored.ids):
                raise InputError(f"The dataset {self.name} has no document {min(unknown)!r}.")
            chosen = None if fit_on is None else set(fit_on)
            return (
                vocabulary,
                stored,
                fit_space(self._session.database, self.name, [stored], vocabulary, chosen),
            )

    def _write_graph(self, document: str, space: GraphSpace, vocabulary: Vocabulary) -> StoredCounts:
        page = StoredCounts.read(self._session.database, self._page_of(document), vocabulary)
        write_graphs(self._session.database, self.name, [page], space, vocabulary)
        return page


def stored_datasets(session: Session) -> list[Dataset]:
    """All of them, after finishing any ingest or deletion that was interrupted."""
    with session.writing():
        for name in session.database.value("dataset/names"):
            if (state := session.database.value("dataset/read", dataset=name)).get("pending"):
                finish_pending(session, name, state)
        return [Dataset(session, name) for name in session.database.value("dataset/names")]


def _options(state: dict[str, Any]) -> ExtractOptions:
    return ExtractOptions(**orjson.loads(state.get("options", "{}")))


def _count(shared: tuple[Extractor, bool], rows: list[Any]) -> dict[str, Matrix]:
    extractor, words = shared
    return Corpus.read(extractor, [row[1] for row in rows], words).counts
