"""What tells one stored note from another, whatever their ids."""

from collections.abc import Sequence
from typing import NamedTuple

import xxhash

from medgraph._util.arrays import batched
from medgraph.store.connection import Database
from medgraph.store.datasets import DatasetState, StoredDocument

_TEXTS_AT_ONCE = 500


class Note(NamedTuple):
    id: str
    digest: str  # of its text; empty for a label that went dormant in format 1
    file_labels: list[str] | None = None  # None unless it came from a file
    curated: bool = False  # whether a curator changed its labels


def note_digest(text: str) -> str:
    """The same for texts that differ only in spacing or letter case."""
    return xxhash.xxh3_64_hexdigest(" ".join(text.lower().split()).encode())


def read_notes(database: Database, state: DatasetState) -> list[Note]:
    return [
        Note(row["id"], row["note"] or note_digest(row["text"] or ""), row["file_labels"], row["curated"])
        for page in state.pages()
        for row in database.value("dataset/notes", **page)
    ]


def read_dormant_notes(database: Database, dataset: str) -> list[Note]:
    """Those that left the dataset, and whose labels wait for them."""
    rows = database.run("dataset/dormant", dataset=dataset)
    return [Note(row["id"], row["note"], curated=True) for row in rows]


def read_texts(database: Database, dataset: str, ids: Sequence[str]) -> dict[str, StoredDocument]:
    """By id, and without their labels."""
    return {
        row["id"]: StoredDocument(**row, labels=[])
        for some in batched(ids, _TEXTS_AT_ONCE)
        for row in database.value("dataset/texts_of", dataset=dataset, ids=some)
    }
