"""Making, listing, undoing, exporting and importing the curators' edits."""

import getpass
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from medgraph._util.files import StrPath
from medgraph._util.label_spelling import label_key
from medgraph._util.outputs import EDITS, write_output
from medgraph._util.progress import log
from medgraph.errors import InputError
from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.text.phrases import LONGEST_PHRASE
from medgraph.extract.text.tokens import tokenise
from medgraph.loader.streams import existing
from medgraph.loader.tables import TableReader
from medgraph.report.output import json_lines
from medgraph.store.edits import KEYS, LISTS, STAMP, Edit, apply_edits, edit_id, read_edits
from medgraph.workspace.lookup import find_document
from medgraph.workspace.session import Session

_FIELDS = {
    kind: (*keys, *{"concept": ("name", "terms", "types"), "label": ("labels",)}.get(kind, ()))
    for kind, keys in KEYS.items()
}


class Curator:
    """Concepts may be given by id, source code or name. `why` is kept with the edit, as are who and when."""

    def __init__(self, session: Session, by: str | None = None) -> None:
        self._session = session
        self._by = by

    def add_concept(
        self,
        concept: str,
        name: str,
        terms: Sequence[str] = (),
        parents: Sequence[str] = (),
        types: Sequence[str] = (),
        why: str | None = None,
    ) -> list[Edit]:
        concept, vocabulary = concept.strip(), self._session.vocabulary(links=False)
        if not concept:
            raise InputError("A concept needs an id.")
        if vocabulary.numbers([concept])[0] >= 0:
            raise InputError(
                f"The concept {concept} exists already. Choose another id, or add a synonym to it."
            )
        wordings = [self._term(term) for term in (name, *([terms] if isinstance(terms, str) else terms))]
        edit = {
            "kind": "concept",
            "concept": concept,
            "name": wordings[0],
            "terms": wordings,
            "types": list(types),
        }
        above = [parents] if isinstance(parents, str) else parents
        return self._add(
            [edit, *({"kind": "link", "child": concept, "parent": self._id(each)} for each in above)], why
        )

    def add_synonym(self, text: str, concept: str, why: str | None = None) -> list[Edit]:
        return self._add([{"kind": "synonym", "text": self._term(text), "concept": self._id(concept)}], why)

    def block(self, text: str, why: str | None = None) -> list[Edit]:
        """A term stops being one. Any other phrase hides the terms inside it. Longer terms still match."""
        return self._add([{"kind": "block", "text": self._term(text)}], why)

    def block_branch(self, concept: str, why: str | None = None) -> list[Edit]:
        """The loaded terms of a concept and of all under it stop being terms. Synonyms of your own still match."""
        return self._add([{"kind": "branch", "concept": self._id(concept)}], why)

    def link(self, child: str, parent: str, why: str | None = None) -> list[Edit]:
        edit = {"kind": "link", "child": self._id(child), "parent": self._id(parent)}
        vocabulary = self._session.vocabulary()
        if vocabulary.hierarchy.path(*vocabulary.numbers([edit["parent"], edit["child"]]).tolist()):
            raise InputError(
                f"{parent} is {child} or lies under it, so the link would make a cycle. The child comes first."
            )
        return self._add([edit], why)

    def retire(self, child: str, parent: str, why: str | None = None) -> list[Edit]:
        edit = {"kind": "retire", "child": self._id(child), "parent": self._id(parent)}
        parents = [link[1] for link in self._session.database.value("ontology/parents", ids=[edit["child"]])]
        if edit["parent"] not in parents:
            raise InputError(
                f"{parent} is not a parent of {child}. Its parents are: {', '.join(parents) or 'none'}."
            )
        return self._add([edit], why)

    def label(
        self, document: str, labels: str | Sequence[str], dataset: str | None = None, why: str | None = None
    ) -> list[Edit]:
        """Give a document exactly these labels."""
        name, database = find_document(self._session, document, dataset), self._session.database
        known = {label_key(label): label for label in database.value("edits/label_names", dataset=name)}
        given = filter(
            None, (" ".join(label.split()) for label in ([labels] if isinstance(labels, str) else labels))
        )
        chosen = sorted({known.get(label_key(label), label) for label in given})
        if len(chosen) > 1 and not database.value("dataset/read", dataset=name)["multilabel"]:
            raise InputError(f"The documents of {name} have one label each. Give one.")
        for label in set(chosen) - set(known.values()):
            log.warning("%r is a new label in this dataset.", label)
        return self._add([{"kind": "label", "dataset": name, "document": document, "labels": chosen}], why)

    def learn(self, files: Sequence[StrPath], encoding: str = "utf-8") -> dict[str, Any]:
        """Store the synonyms and blocked terms that annotated documents teach."""
        from medgraph.curation.learning import learn_terms
        from medgraph.loader.annotations import read_annotations

        documents = [document for file in files for document in read_annotations(file, encoding)]
        lesson = learn_terms(self._session.vocabulary(), documents)
        edits = [{"kind": "synonym", "text": text, "concept": concept} for text, concept in lesson.synonyms]
        edits += [{"kind": "block", "text": text} for text in lesson.blocked]
        edits += [{"kind": "branch", "concept": concept} for concept in lesson.branches]
        why = f"learned from {', '.join(Path(file).name for file in files)}"
        self._add(edits, why)
        counts = {
            "synonyms": len(lesson.synonyms),
            "blocked": len(lesson.blocked),
            "blocked_branches": len(lesson.branches),
            "unknown_ids": lesson.unknown_ids,
        }
        return {"documents": len(documents), **counts, "why": why}

    def edits(self) -> list[Edit]:
        """All of them, also those made in plain Cypher. A `dormant` one has lost its concept or document."""
        with self._session.writing():
            self._session.ready()
            database = self._session.database
            for dataset in database.value("dataset/names"):
                database.run("dataset/overrule_labels", dataset=dataset)
            return read_edits(database, "terms", "links", "labels")

    def undo(self, ids: str | Sequence[str] = (), why: str | None = None) -> list[Edit]:
        """Undo edits by their ids, or all whose reason is `why`."""
        ids = [ids] if isinstance(ids, str) else ids
        with self._session.writing():
            chosen = [edit for edit in self.edits() if edit["id"] in ids or (why and edit.get("why") == why)]
            if (unknown := set(ids) - {edit["id"] for edit in chosen}) or not chosen:
                raise InputError(
                    f"No edit has the id or reason {min(unknown, default=why)!r}. See `medgraph curate list`."
                )
            apply_edits(self._session.database, "undo", chosen)
        return chosen

    def export(self, path: StrPath) -> int:
        """JSON Lines, one edit to a line in a stable order."""
        edits = self.edits()
        write_output(
            path,
            EDITS,
            json_lines(
                {name: edit[name] for name in edit if name not in ("id", "dormant")} for edit in edits
            ),
        )
        return len(edits)

    def import_(self, path: StrPath) -> dict[str, Any]:
        """Apply an exported file. An edit whose concept or document is not here is skipped and reported."""
        rows = list(
            TableReader([["kind"]], remedy="Give a file from `medgraph curate export`.").json_lines(
                existing(path)
            )
        )
        edits = [_checked(row.values, row.place) for row in rows]
        with self._session.writing():
            self._session.ready()
            database = self._session.database
            for edit in edits:
                if edit["kind"] == "label":  # a dataset named by its path has another name on another machine
                    holders = [
                        row["dataset"] for row in database.run("dataset/find_document", id=edit["document"])
                    ]
                    same_file = [name for name in holders if _file_name(name) == _file_name(edit["dataset"])]
                    if edit["dataset"] not in holders and len(same_file) == 1:
                        edit["dataset"] = same_file[0]
            concepts = [
                [edit[key] for key in ("concept", "child", "parent") if key in edit] for edit in edits
            ]
            documents = [[edit["dataset"], edit["document"]] for edit in edits if edit["kind"] == "label"]
            found = database.run(
                "edits/existing", concepts=[each for some in concepts for each in some], documents=documents
            )[0]
            here = {
                *found["concepts"],
                *(edit["concept"] for edit in edits if edit["kind"] == "concept"),
                *map(tuple, found["documents"]),
            }
            usable = [
                here.issuperset(needed)
                and (edit["kind"] != "label" or (edit["dataset"], edit["document"]) in here)
                for edit, needed in zip(edits, concepts, strict=True)
            ]
            apply_edits(database, "add", (edit for edit, fits in zip(edits, usable, strict=True) if fits))
        return {
            "imported": sum(usable),
            "skipped": [row.place for row, fits in zip(rows, usable, strict=True) if not fits],
        }

    def _id(self, reference: str) -> str:
        vocabulary = self._session.vocabulary(links=False)
        return vocabulary.ids([vocabulary.require(reference)])[0]

    def _term(self, text: str) -> str:
        words = tokenise([text], Lexicon(self._session.vocabulary(links=False).language))
        if not 0 < len(words) <= LONGEST_PHRASE:
            raise InputError(f"A term has from 1 to {LONGEST_PHRASE} words, and this one has {len(words)}.")
        return " ".join(text.split())

    def _add(self, edits: list[Edit], why: str | None) -> list[Edit]:
        stamp = {
            "by": self._by or getpass.getuser(),
            "at": datetime.now(UTC).isoformat(timespec="seconds"),
            "why": why,
        }
        stamped = [{"id": edit_id(edit), **edit, **stamp} for edit in edits]
        with self._session.writing():
            self._session.ready()
            apply_edits(self._session.database, "add", stamped)
        return stamped


def _file_name(dataset: str) -> str:
    return dataset.replace("\\", "/").rpartition("/")[2]


def _checked(given: dict[str, Any], place: str) -> Edit:
    if not isinstance(given.get("kind"), str) or given["kind"] not in KEYS:
        raise InputError(f"{place}: `kind` must be one of: {', '.join(KEYS)}.")
    edit = {
        "kind": given["kind"],
        **{name: given[name] for name in STAMP if isinstance(given.get(name), str)},
    }
    for name in _FIELDS[given["kind"]]:
        value: Any = given.get(name, [] if name in ("terms", "types") else None)
        edit[name] = value
        if isinstance(value, list) != (name in LISTS) or not all(
            isinstance(item, str) for item in (value if name in LISTS else [value])
        ):
            raise InputError(
                f"{place}: this edit needs `{name}` as {'a list of texts' if name in LISTS else 'text'}."
            )
    return edit
