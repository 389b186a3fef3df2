"""Mentions into the database, and their counts back out as sparse matrices."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, pairwise
from operator import add
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from medgraph._util.arrays import fingerprint
from medgraph._util.texts import in_batches
from medgraph.extract.flags import CHANNELS
from medgraph.extract.vocabulary.vocabulary import Vocabulary
from medgraph.graphs.matrices import WIDTH, Matrix, entry_rows, from_rows
from medgraph.ontology.hierarchy import pair
from medgraph.store.connection import Database, Step
from medgraph.store.datasets import Page, StoredDocument

_MENTIONS_AT_ONCE = 4000


class _Mentions(NamedTuple):
    document: str
    digest: str
    entries: list[tuple[str, tuple[int, ...]]]  # each concept's id, with its count in each of CHANNELS


def mention_writes(
    dataset: str,
    documents: Sequence[StoredDocument],
    counts: dict[str, Matrix],
    vocabulary: Vocabulary,
) -> Iterator[list[Step]]:
    """Transactions for those documents whose mentions differ from last time."""
    total = reduce(add, (counts[name] for name in CHANNELS))
    cells = pair(entry_rows(total), total.indices)
    columns = np.zeros((len(CHANNELS), len(cells)), np.int64)
    for column, name in zip(columns, CHANNELS, strict=True):
        filled = np.searchsorted(cells, pair(entry_rows(counts[name]), counts[name].indices))
        column[filled] = counts[name].data
    entries = list(zip(vocabulary.ids(total.indices), zip(*columns.tolist(), strict=True), strict=True))
    rows = []
    for document, (low, high) in zip(documents, pairwise(total.indptr.tolist()), strict=True):
        digest = fingerprint(CHANNELS, entries[low:high])
        if digest != document.mentions_digest:
            rows.append(_Mentions(document.id, digest, entries[low:high]))
    for some in in_batches(rows, lambda row: len(row.entries) + 1, _MENTIONS_AT_ONCE):
        yield _transaction(dataset, some)


def _transaction(dataset: str, documents: list[_Mentions]) -> list[Step]:
    """Most links have the same few counts, so each set of counts is sent once."""
    places: dict[tuple[int, ...], int] = {}
    rows = [
        (document, digest, [(concept, places.setdefault(counts, len(places))) for concept, counts in entries])
        for document, digest, entries in documents
    ]
    named = [dict(zip(CHANNELS, counts, strict=True)) for counts in places]
    return [
        ("dataset/delete_mentions", {"dataset": dataset, "ids": [document for document, _, _ in rows]}),
        ("dataset/write_mentions", {"dataset": dataset, "counts": named, "rows": rows}),
    ]


@dataclass(frozen=True)
class StoredCounts:
    """Documents as Cypher exports them."""

    ids: list[str]
    labels: list[list[str]]  # with NO_LABEL, where none applies
    graph_digests: list[str | None]
    counts: dict[str, Matrix]

    @classmethod
    def read(cls, database: Database, page: Page, vocabulary: Vocabulary) -> Self:
        documents = database.value("dataset/counts", **page, channels=CHANNELS)
        rows = np.repeat(np.arange(len(documents)), [len(document["concepts"]) for document in documents])
        concepts = vocabulary.numbers([concept for document in documents for concept in document["concepts"]])
        order = np.argsort(pair(rows, np.maximum(concepts, 0)))
        order = order[concepts[order] >= 0]
        named = [dict(zip(CHANNELS, document["counts"], strict=True)) for document in documents]
        counts = {}
        for name in CHANNELS:
            values = np.fromiter(chain.from_iterable(each[name] for each in named), np.float32)
            kept = order[values[order] > 0]
            counts[name] = from_rows(rows[kept], concepts[kept], values[kept], (len(documents), WIDTH))
            counts[name].sum_duplicates()
        return cls(
            [document["id"] for document in documents],
            [sorted(set(document["labels"])) for document in documents],
            [document["graph_digest"] for document in documents],
            counts,
        )

    @classmethod
    def joined(cls, pages: Sequence[Self]) -> Self:
        return cls(
            [document for page in pages for document in page.ids],
            [labels for page in pages for labels in page.labels],
            [digest for page in pages for digest in page.graph_digests],
            {name: sparse.vstack([page.counts[name] for page in pages], "csr") for name in CHANNELS},
        )
