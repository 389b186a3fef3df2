"""Reading a stored dataset page by page, after mending what an interruption or an edit left stale."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import orjson

from medgraph._util.parallel import map_batches
from medgraph._util.progress import track
from medgraph._util.texts import in_batches
from medgraph.classify.core.corpus import Corpus
from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor
from medgraph.extract.options import ExtractOptions
from medgraph.extract.vocabulary.vocabulary import Vocabulary
from medgraph.graphs.enrichment import GraphSpace
from medgraph.graphs.matrices import Matrix
from medgraph.store.connection import Step
from medgraph.store.graphs import fit_space
from medgraph.store.mentions import StoredCounts, mention_writes
from medgraph.workspace.ingestion import finish_pending
from medgraph.workspace.session import Session

State = dict[str, Any]  # the properties of the Dataset node, and its count of documents

_PAGE = 1000


class Upkeep:
    def __init__(self, session: Session, name: str) -> None:
        self._session, self._name = session, name

    @contextmanager
    def whole(self) -> Iterator[State]:
        """The dataset's state under the write lock, with nothing half written."""
        with self._session.writing():
            self._session.ready()
            database = self._session.database
            state = database.value("dataset/read", dataset=self._name)
            if state and state.get("pending"):
                state = finish_pending(self._session, self._name, state)
            if not state:
                raise InputError(f"There is no dataset {self._name}. See `medgraph dataset list`.")
            if database.value("dataset/adopt", dataset=self._name):
                state["extracted"] = None
            database.run("dataset/overrule_labels", dataset=self._name)
            yield {"size": 0, "multilabel": False} | state

    @contextmanager
    def current(self, scheduler: str | None = None) -> Iterator[tuple[State, Vocabulary]]:
        """As `whole`, and with the mentions of today's vocabulary."""
        with self.whole() as state:
            extractor = self._session.extractor(options_of(state))
            if state.get("extracted") != extractor.fingerprint:
                self.extract(state, extractor, False, scheduler)
            yield state, extractor.vocabulary

    def extract(
        self,
        state: State,
        extractor: Extractor,
        words: bool,
        scheduler: str | None = None,
        keep: Callable[[list[Any], Corpus], None] | None = None,
    ) -> None:
        """Read every text and write the mentions that changed. `keep` gets each batch with its counts."""
        database, vocabulary = self._session.database, extractor.vocabulary

        def transactions() -> Iterator[list[Step]]:
            # Neo4j is the slow end, so local worker processes would not pay.
            for batch, counts in map_batches(
                _count, (extractor, words), self.texts(state), scheduler, workers=1
            ):
                if keep:
                    keep(batch, Corpus(vocabulary, np.array([row[1] for row in batch], object), counts))
                yield from mention_writes(self._name, batch, counts, vocabulary)

        stale = state.get("extracted") != extractor.fingerprint
        if stale:  # until all are written, the mentions belong to no one extractor
            database.run("dataset/write", dataset=self._name, changes={"extracted": None})
        database.write_all(transactions())
        if stale:
            database.run("dataset/write", dataset=self._name, changes={"extracted": extractor.fingerprint})

    def texts(self, state: State) -> Iterator[list[Any]]:
        """Batches of the rows of `dataset/texts`."""
        pages = track(self.pages(state), "Documents")
        rows = (row for page in pages for row in self._session.database.value("dataset/texts", **page))
        return in_batches(rows, lambda row: len(row[1]))

    def counts(self, state: State, vocabulary: Vocabulary) -> Iterator[StoredCounts]:
        return (StoredCounts.read(self._session.database, page, vocabulary) for page in self.pages(state))

    def space(self, state: State, vocabulary: Vocabulary) -> GraphSpace:
        return fit_space(self._session.database, self._name, self.counts(state, vocabulary), vocabulary)

    def pages(self, state: State) -> list[dict[str, Any]]:
        starts = range(-1, state["size"], _PAGE)
        return [{"dataset": self._name, "from": start, "to": start + _PAGE} for start in starts]

    def page_of(self, document: str) -> dict[str, Any]:
        position = self.position(document)
        return {"dataset": self._name, "from": position, "to": position + 1}

    def position(self, document: str) -> int:
        for row in self._session.database.run("dataset/find_document", id=document):
            if row["dataset"] == self._name:
                return -1 if row["position"] is None else int(row["position"])
        raise InputError(f"The dataset {self._name} has no document {document!r}.")


def options_of(state: State) -> ExtractOptions:
    return ExtractOptions(**orjson.loads(state.get("options", "{}")))


def _count(shared: tuple[Extractor, bool], rows: list[Any]) -> dict[str, Matrix]:
    extractor, words = shared
    return Corpus.read(extractor, [row[1] for row in rows], words).counts
