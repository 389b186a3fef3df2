"""Documents into a dataset, and out of it."""

from collections.abc import Iterable, Sequence
from typing import Any

from medgraph._util.arrays import batched, fingerprint
from medgraph._util.texts import in_batches
from medgraph.store.connection import Database

_ERASED_AT_ONCE = 200


def write_documents(
    database: Database, dataset: str, rows: Iterable[dict[str, Any]], run: str
) -> dict[str, Any]:
    """Make the dataset hold exactly these rows of id, text, file_labels and columns. May be run again."""
    new = changed = position = 0
    for batch in in_batches(rows, lambda row: len(row["text"]) + 500):
        for row in batch:
            row.update(digest=fingerprint(row), position=position, dataset=dataset, run=run)
            position += 1
        places = [(row["id"], row["position"]) for row in batch]
        found = database.together(
            [
                ("dataset/revive", {"dataset": dataset, "ids": [row["id"] for row in batch]}),
                ("dataset/compare", {"dataset": dataset, "rows": places, "run": run}),
            ]
        )
        stored = dict(found[0]["stored"])
        created = [row for row in batch if row["id"] not in stored]
        updated = [row for row in batch if stored.get(row["id"], row["digest"]) != row["digest"]]
        labels = sorted({label for row in created + updated for label in row["file_labels"]})
        steps = [
            ("write_labels", "labels", labels),
            ("create_documents", "rows", created),
            ("update_documents", "rows", updated),
        ]
        database.together(
            [(f"dataset/{name}", {"dataset": dataset, key: value}) for name, key, value in steps if value]
        )
        new, changed = new + len(created), changed + len(updated)
    vanished = sorted(database.value("dataset/vanished", dataset=dataset, run=run))
    kept = erase_documents(database, dataset, vanished, keep_edits=True)
    return {"new": new, "changed": changed, "vanished": vanished, "vanished_with_edits": kept}


def erase_documents(database: Database, dataset: str, ids: Sequence[str], keep_edits: bool) -> int:
    """How many left a curator's label behind."""
    kept = sum(
        database.value("dataset/withdraw", dataset=dataset, ids=some, keep_edits=keep_edits)
        for some in batched(ids, _ERASED_AT_ONCE)
    )
    database.run("dataset/drop_unused_labels", dataset=dataset)
    return int(kept)


def delete_dataset(database: Database, dataset: str) -> None:
    while ids := database.value("dataset/some_ids", dataset=dataset, limit=10_000):
        erase_documents(database, dataset, ids, keep_edits=False)
    database.run("dataset/delete", dataset=dataset)
