"""The curators' edits, whether made with `curate` or in plain Cypher.

An edit is a dictionary: its `kind`, the fields of that kind, and `by`, `at` and `why` where they are known.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from medgraph._util.arrays import fingerprint
from medgraph.extract.vocabulary.vocabulary import Overlay, Vocabulary
from medgraph.ontology.hierarchy import MAX_HOPS

if TYPE_CHECKING:
    from medgraph.store.connection import Database

Edit = dict[str, Any]

# The fields that identify an edit of each kind. Kinds are applied in this order.
KEYS = {
    "concept": ("concept",),
    "synonym": ("text", "concept"),
    "block": ("text",),
    "branch": ("concept",),
    "link": ("child", "parent"),
    "retire": ("child", "parent"),
    "label": ("dataset", "document"),
}
STAMP = ("by", "at", "why")
LISTS = ("terms", "types", "labels")


def edit_id(edit: Edit) -> str:
    return fingerprint(edit["kind"], [edit[key] for key in KEYS[edit["kind"]]])[:10]


def read_edits(database: "Database", *groups: str) -> list[Edit]:
    """`groups` are among `terms`, `links` and `labels`. The order is stable, for version control."""
    edits = {}
    for group in groups:
        for row in database.run(f"edits/{group}"):
            given = {name: value for name, value in row["edit"].items() if value is not None}
            edit = {name: given.pop(name, "") for name in ("kind", *KEYS[given["kind"]])}
            for name, value in sorted(given.items(), key=lambda item: (item[0] in STAMP, item[0])):
                listed = [str(item) for item in (value if isinstance(value, list) else [value])]
                edit[name] = listed if name in LISTS else listed[0] if name in STAMP and listed else value
            edits[edit_id(edit)] = edit
    kinds = list(KEYS)
    ordered = sorted(
        edits.items(),
        key=lambda item: (kinds.index(item[1]["kind"]), [item[1][key] for key in KEYS[item[1]["kind"]]]),
    )
    return [{"id": key, **edit} for key, edit in ordered]


def apply_edits(database: "Database", action: str, edits: Iterable[Edit]) -> None:
    """`action` is `add` or `undo`. All of the edits take effect, or none."""
    rows = [edit | {"stamp": {name: edit.get(name) for name in STAMP}} for edit in edits]
    by_kind = {kind: [row for row in rows if row["kind"] == kind] for kind in KEYS}
    database.together([(f"edits/{action}_{kind}", {"edits": some}) for kind, some in by_kind.items() if some])


def overlay_of(edits: Sequence[Edit]) -> Overlay:
    def rows(kind: str, *fields: str) -> list[list[Any]]:
        return [
            [edit[name] for name in fields]
            for edit in edits
            if edit["kind"] == kind and not edit.get("dormant")
        ]

    return Overlay(
        concepts=rows("concept", "concept", "name", "terms", "types"),
        synonyms=rows("synonym", "text", "concept"),
        blocked=[text for (text,) in rows("block", "text")],
        blocked_branches=[concept for (concept,) in rows("branch", "concept")],
        added_links=rows("link", "child", "parent"),
        removed_links=rows("retire", "child", "parent"),
    )


def with_stored_ancestry(database: "Database", vocabulary: Vocabulary, concepts: np.ndarray) -> Vocabulary:
    """The vocabulary with these concepts' ancestry exactly as Cypher finds it, so even a deleted link counts."""
    stored: set[tuple[str, str]] = set()
    asked: set[str] = set()
    frontier = set(vocabulary.ids(concepts))
    for _ in range(MAX_HOPS):
        links = database.value("ontology/parents", ids=sorted(frontier))
        stored.update((child, parent) for child, parent in links if child != parent)
        asked |= frontier
        if not (frontier := {parent for _, parent in links} - asked):
            break
    numbers = vocabulary.numbers(sorted(asked))
    numbers = numbers[numbers >= 0]
    rows, parents = vocabulary.hierarchy.parents(numbers)
    known = set(zip(vocabulary.ids(numbers[rows]), vocabulary.ids(parents), strict=True))
    return vocabulary.with_links(sorted(stored - known), sorted(known - stored))


def describe(edit: Edit) -> str:
    wording = {
        "concept": "concept {concept}: {name}",
        "synonym": "{text!r} means {concept}",
        "block": "{text!r} is blocked",
        "branch": "{concept} and all under it are blocked",
        "link": "{child} is a {parent}",
        "retire": "{child} is no longer a {parent}",
        "label": "{document} is labelled {labels}",
    }[edit["kind"]]
    return wording.format(**edit | {"labels": "; ".join(edit.get("labels", []))}) + (
        " (dormant)" if edit.get("dormant") else ""
    )
