"""Predicting documents and keeping the answers, without a change to any stored note, label or setting."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from medgraph._util.texts import in_batches
from medgraph.batch import prediction_rows
from medgraph.classify.model import Model
from medgraph.loader.documents import DocumentSource, ReadOptions
from medgraph.store.datasets import StoredDocument
from medgraph.store.results import write_predictions
from medgraph.workspace.dataset import as_document
from medgraph.workspace.ingestion import IngestRequest, ingested
from medgraph.workspace.refreshing import DatasetRefresher
from medgraph.workspace.session import Session
from medgraph.workspace.spool import Spool, read_spool

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class StoringPredictor:
    """Each batch is predicted and stored as it is taken."""

    session: Session
    model: Model
    model_name: str
    top: int
    min_probability: float
    keep: Sequence[str]

    def of_dataset(self, dataset: str) -> Iterator[Rows]:
        refresher = DatasetRefresher(self.session, dataset)
        with self.session.writing():
            yield from self._predict(dataset, refresher.batches(refresher.settle()))

    def of_source(
        self, source: DocumentSource, dataset: str | None, read: ReadOptions | None
    ) -> Iterator[Rows]:
        """Those of the source's documents that the dataset lacks are added to it."""
        read = read or ReadOptions()
        read = replace(read, empty_labels=read.empty_labels or "unknown")
        request = IngestRequest(source, dataset, read, mode="fill", check=self._check_columns)
        with ingested(self.session, request) as (report, spool):
            DatasetRefresher(self.session, report["dataset"]).refresh()
            batches = in_batches(read_spool(spool.path, {}), lambda row: len(row.text))
            yield from self._predict(report["dataset"], batches)

    def _check_columns(self, dataset: str, spool: Spool) -> None:
        list(prediction_rows([spool.first], [{}], self.keep))

    def _predict(self, dataset: str, batches: Iterable[list[StoredDocument]]) -> Iterator[Rows]:
        for batch in batches:
            predictions = self.model.classify([row.text for row in batch], self.top, self.min_probability)
            rows = list(prediction_rows([as_document(row) for row in batch], predictions, self.keep))
            ids = [row.id for row in batch]
            write_predictions(self.session.database, dataset, self.model_name, ids, predictions)
            yield rows
