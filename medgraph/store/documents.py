"""Documents into a dataset, and out of it."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from medgraph._util.arrays import batched, fingerprint
from medgraph._util.texts import in_batches
from medgraph.store.connection import Database, Step
from medgraph.store.datasets import StoredDocument
from medgraph.store.notes import Note, note_digest

# `match` makes a dataset hold exactly the source's rows. `append` adds rows and updates those that are stored.
# `fill` adds rows, and changes a stored one only to give it labels where it had none.
Mode = Literal["match", "append", "fill"]

_ERASED_AT_ONCE = 200


class _Stored(NamedTuple):
    id: str
    digest: str | None
    labelled: bool


def write_documents(
    database: Database, dataset: str, documents: Iterable[StoredDocument], run: str, mode: Mode, start: int
) -> int:
    """Write those that differ from the stored ones, from position `start`, and count them. May be run again."""
    written = 0
    for batch in in_batches(enumerate(documents, start), lambda entry: len(entry[1].text) + 500):
        places = [(document.id, position) for position, document in batch]
        marker = run if mode == "match" else None
        found = database.value("dataset/compare", dataset=dataset, rows=places, run=marker)
        stored = {row["id"]: _Stored(**row) for row in found}
        created, updated = [], []
        for position, document in batch:
            row = _properties(document)
            old = stored.get(document.id)
            if old is None:
                row |= {"position": position}
                created.append(row)
            elif old.digest != row["digest"] and _may_update(old, document, mode):
                updated.append(row)
            else:
                continue
            row |= {"dataset": dataset, "run": run, "note": note_digest(document.text)}
        labels = sorted({label for row in created + updated for label in row["file_labels"]})
        steps = [
            ("write_labels", "labels", labels),
            ("create_documents", "rows", created),
            ("update_documents", "rows", updated),
        ]
        database.together(
            [(f"dataset/{name}", {"dataset": dataset, key: value}) for name, key, value in steps if value]
        )
        written += len(created) + len(updated)
    return written


def _properties(document: StoredDocument) -> dict[str, Any]:
    row = {
        "id": document.id,
        "text": document.text,
        "file_labels": document.labels,
        "columns": document.columns,
    }
    return row | {"digest": fingerprint(row)}


def _may_update(old: _Stored, new: StoredDocument, mode: Mode) -> bool:
    if mode == "append":
        return bool(new.labels) or not old.labelled
    if mode == "fill":
        return bool(new.labels) and not old.labelled
    return True


def withdrawal(dataset: str, notes: Sequence[Note]) -> Step:
    """Erase documents, but for the curators' labels, which go dormant."""
    rows = [{"id": note.id, "note": note.digest} for note in notes]
    return "dataset/withdraw", {"dataset": dataset, "rows": rows}


def heir_key(note: Note) -> str:
    """How `dataset/revive` knows a dormant note."""
    return f"{note.digest} {note.id}"


def erase_documents(database: Database, dataset: str, ids: Sequence[str]) -> None:
    for some in batched(ids, _ERASED_AT_ONCE):
        database.run("dataset/withdraw", dataset=dataset, rows=[{"id": each} for each in some])
    database.run("dataset/drop_unused_labels", dataset=dataset)


def delete_dataset(database: Database, dataset: str) -> None:
    while ids := database.value("dataset/some_ids", dataset=dataset, limit=10_000):
        erase_documents(database, dataset, ids)
    database.run("dataset/delete", dataset=dataset)
