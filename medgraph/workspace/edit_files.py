"""The curators' edits as a text file, for version control and for other machines."""

from typing import Any

from medgraph._util.files import StrPath
from medgraph._util.outputs import EDITS, write_output
from medgraph.errors import InputError
from medgraph.loader.streams import existing
from medgraph.loader.tables import TableReader
from medgraph.report.output import json_lines
from medgraph.store.code_sets import read_code_set, stored_code_sets
from medgraph.store.connection import Database
from medgraph.store.datasets import read_state
from medgraph.store.edits import KINDS, STAMP, Edit, concepts_needed
from medgraph.store.notes import read_notes


def write_edit_file(database: Database, edits: list[Edit], path: StrPath) -> None:
    """A label gets the digest of its `note`, so that an import never gives it to another."""
    here = Placement(database)
    rows = []
    for edit in edits:
        row = {name: value for name, value in edit.items() if name not in ("id", "dormant")}
        if edit["kind"] == "label" and not edit.get("dormant"):
            row["note"] = here.notes(edit["dataset"]).get(edit["document"])
        rows.append(row)
    write_output(path, EDITS, json_lines(rows))


def read_edit_file(path: StrPath) -> list[tuple[str, Edit]]:
    """Each edit, after its place in the file."""
    reader = TableReader([["kind"]], remedy="Give a file from `medgraph curate export`.")
    return [(row.place, _checked(row.values, row.place)) for row in reader.json_lines(existing(path))]


def _checked(given: dict[str, Any], place: str) -> Edit:
    if not isinstance(given.get("kind"), str) or given["kind"] not in KINDS:
        raise InputError(f"{place}: `kind` must be one of: {', '.join(KINDS)}.")
    kind = KINDS[given["kind"]]
    edit = {name: given[name] for name in ("kind", "note", *STAMP) if isinstance(given.get(name), str)}
    for name in (*kind.keys, *kind.texts):
        if not isinstance(given.get(name), str):
            raise InputError(f"{place}: this edit needs `{name}` as text.")
        edit[name] = given[name]
    for name in kind.lists:
        value = given.get(name)
        if name == "labels" and name in given and value is None:  # the document is unlabelled
            edit[name] = None
        elif name != "labels" and name not in given:
            edit[name] = []
        elif isinstance(value, list) and all(isinstance(item, str) for item in value):
            edit[name] = value
        else:
            raise InputError(f"{place}: this edit needs `{name}` as a list of texts.")
    return edit


class Placement:
    """Finds where in this database the edits of a file belong."""

    def __init__(self, database: Database, edits: list[Edit] | None = None) -> None:
        self._database = database
        self._notes: dict[str, dict[str, str]] = {}
        self._codes: dict[str, set[str]] = {}
        needed = [concept for edit in edits or () for concept in concepts_needed(edit)]
        self._concepts = set(database.value("edits/existing", ids=needed))
        self._concepts.update(edit["concept"] for edit in edits or () if edit["kind"] == "concept")

    def place(self, edit: Edit) -> Edit | None:
        """The edit as it applies here, or None if what it is about is not here."""
        if "document" in edit:
            return self._on_document(edit)
        if "case" in edit:
            return self._on_case(edit)
        if "code" in edit:
            return self._on_code(edit)
        return edit if self._concepts.issuperset(concepts_needed(edit)) else None

    def notes(self, dataset: str) -> dict[str, str]:
        """Each document's digest."""
        if dataset not in self._notes:
            state = read_state(self._database, dataset)
            notes = read_notes(self._database, state) if state else []
            self._notes[dataset] = {note.id: note.digest for note in notes}
        return self._notes[dataset]

    def _on_document(self, edit: Edit) -> Edit | None:
        found = [
            edit | {"dataset": dataset, "document": document}
            for dataset in _named(edit["dataset"], self._database.value("dataset/names"))
            for document in self._documents(dataset, edit["document"], edit.get("note"))
        ]
        return found[0] if len(found) == 1 else None

    def _documents(self, dataset: str, document: str, digest: str | None) -> list[str]:
        notes = self.notes(dataset)
        if document in notes and digest in (None, notes[document]):
            return [document]
        return [other for other, own in notes.items() if own == digest]

    def _on_case(self, edit: Edit) -> Edit | None:
        holders = [
            row["dataset"]
            for row in self._database.run("cases/find", id=edit["case"])
            if row["pool"] == edit["pool"]
        ]
        found = _named(edit["dataset"], holders)
        return edit | {"dataset": found[0]} if len(found) == 1 else None

    def _on_code(self, edit: Edit) -> Edit | None:
        keys = _named(edit["codes"], list(stored_code_sets(self._database)))
        if len(keys) != 1:
            return None
        (key,) = keys
        if key not in self._codes:
            self._codes[key] = set(read_code_set(self._database, key).ids)
        return edit | {"codes": key} if edit["code"] in self._codes[key] else None


def _named(name: str, names: list[str]) -> list[str]:
    """What is named by its file's path has another name on another machine."""

    def file_name(path: str) -> str:
        return path.replace("\\", "/").rpartition("/")[2]

    return [name] if name in names else [other for other in names if file_name(other) == file_name(name)]
