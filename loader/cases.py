"""Cases: the notes that share a value in one column, as one document."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from medgraph._util.case_text import CaseText
from medgraph._util.label_spelling import label_key
from medgraph._util.progress import log
from medgraph._util.texts import LONGEST_TEXT
from medgraph.errors import InputError
from medgraph.loader.documents import LONGEST_NAME, Document, DocumentSource, read_documents
from medgraph.loader.read_options import NO_POOL, ReadOptions
from medgraph.loader.tables import cell_text, column_key
from medgraph.loader.tables.rows import key_text

_LONE_NOTE = "note "  # before the id of a note that is a case by itself, as a case may have the same number


@dataclass(slots=True)
class Case(Document):
    """Where its notes differ in a column, `columns` has their values joined, and `varying` has them apart."""

    varying: dict[str, list[str]] = field(default_factory=dict)  # by `column_key`


def column_values(document: Document, column: str) -> list[str]:
    """One value for a note, any number for a case, and none where the column is missing."""
    key = column_key(column)
    if isinstance(document, Case) and key in document.varying:
        return document.varying[key]
    return [cell_text(value) for name, value in document.columns.items() if column_key(name) == key]


def note_ids(document: Document) -> list[str]:
    return document.text.ids if isinstance(document.text, CaseText) else [document.id]


def case_id(note: Document, column: str) -> str:
    value = key_text(next(iter(column_values(note, column)), ""))
    if len(value) > LONGEST_NAME:
        raise InputError(
            f"A value of {column} is longer than {LONGEST_NAME} characters. Give --pool a column of ids."
        )
    return value or _LONE_NOTE + note.id


def of_cases(protocol: str, pool: str | None) -> str:
    """An evaluation's protocol, which must say where its "documents" are cases."""
    return f"{protocol} (each document is a case, pooled by {pool})" if pool else protocol


def report_lone_notes(count: int, column: str) -> None:
    if count:
        log.warning(
            "Notes whose %s is empty: %s. Each is a case by itself, with the id `note ID`.",
            column,
            f"{count:,}",
        )


def is_lone(case: str, note: Document) -> bool:
    return case == _LONE_NOTE + note.id


def case_of(case: str, notes: Sequence[Document]) -> Case:
    """It has every label of its notes. Where documents have one label each, they must agree."""
    text = CaseText({note.id: note.full_text for note in notes})
    if len(text) > LONGEST_TEXT:
        raise InputError(
            f"The {len(notes):,} notes of the case {case} have more than {LONGEST_TEXT:,} characters. "
            "Give --pool a finer column, such as the admission."
        )
    by_key = {label_key(label): label for note in notes for label in note.labels}
    multilabel = any(note.multilabel or note.no_label_applies for note in notes)
    if len(by_key) > 1 and not multilabel:
        raise InputError(
            f"The notes of the case {case} have different labels, and a case can have only one. Correct the "
            "file, or label a stored case with `medgraph curate label CASE LABEL`. To give each case all the "
            "labels of its notes, read the file with --label-separator ';'."
        )
    labels = sorted({label for note in notes for label in note.labels} if multilabel else by_key.values())
    none_applies = not labels and any(note.no_label_applies for note in notes)
    columns, varying = _shared_columns([note.columns for note in notes])
    return Case(case, text, labels, multilabel, "", columns, none_applies, varying)


def _shared_columns(rows: Sequence[Mapping[str, Any]]) -> tuple[dict[str, Any], dict[str, list[str]]]:
    columns: dict[str, Any] = {}
    varying = {}
    for name in dict.fromkeys(chain.from_iterable(rows)):
        values = {cell_text(row.get(name)).strip(): row.get(name) for row in rows}
        values.pop("", None)
        if len(values) > 1:
            varying[column_key(name)] = sorted(values)
            columns[name] = ";".join(sorted(values))
        else:
            columns[name] = next(iter(values.values()), rows[0].get(name))
    return columns, varying


def gathered(notes: Iterable[tuple[str, Document]]) -> Iterator[Case]:
    """From notes with their cases' ids, however far apart, to the cases in the order of their first notes."""
    # SQLite's nameless database is a file that only this process can reach, and that no crash leaves behind.
    with closing(sqlite3.connect("", check_same_thread=False)) as spill:
        try:
            spill.execute("CREATE TABLE cases (id TEXT UNIQUE)")
            spill.execute("CREATE TABLE notes (case_id TEXT, note BLOB)")
            spill.execute("CREATE INDEX by_case ON notes (case_id)")
            for case, note in notes:
                spill.execute("INSERT OR IGNORE INTO cases VALUES (?)", (case,))
                spill.execute("INSERT INTO notes VALUES (?, ?)", (case, pickle.dumps(note)))
            in_order = "SELECT id, note FROM cases CROSS JOIN notes ON case_id = id ORDER BY cases.rowid, notes.rowid"
            for case, rows in groupby(spill.execute(in_order), itemgetter(0)):
                yield case_of(case, [pickle.loads(note) for _, note in rows])
        except sqlite3.OperationalError as error:
            raise InputError(
                f"The notes cannot be set aside for pooling ({error}). Point TMPDIR at a folder with room for them."
            ) from None


def read_cases(
    source: DocumentSource, options: ReadOptions | None, labels: bool = True, usual_pool: str | None = None
) -> Iterator[Document]:
    """As `read_documents`, and pooled as the options say, or else as a model or its dataset was."""
    options = options or ReadOptions()
    return pooled(read_documents(source, options, labels), options.pool, usual_pool)


def pooled(source: Iterable[Document], given: str | None, usual_pool: str | None) -> Iterator[Document]:
    notes = iter(source)
    first = next(notes)
    notes = chain([first], notes)
    if column := pool_for(first, given, usual_pool):
        yield from gathered(_with_case_ids(notes, column))
    else:
        yield from map(as_own_case, notes) if usual_pool else notes


def pool_for(note: Document, given: str | None, usual: str | None) -> str | None:
    """The column by which to pool a source that has this note."""
    if given or not usual:
        return None if given == NO_POOL else given
    if column_values(note, usual):
        log.info("Pooling the notes by %s, as in training; --pool none takes each by itself", usual)
        return usual
    warn_of_single_notes(usual)
    return None


def warn_of_single_notes(usual: str) -> None:
    log.warning(
        "The model learned from whole cases, pooled by %s, and takes each of these texts for a whole case. "
        "To pool notes, give --pool COLUMN or, in Python, a CaseText.",
        usual,
    )


def as_own_case(note: Document) -> Document:
    return replace(note, text=CaseText({note.id: note.full_text}), title="")


def _with_case_ids(notes: Iterable[Document], column: str) -> Iterator[tuple[str, Document]]:
    lone = 0
    for note in notes:
        case = case_id(note, column)
        lone += is_lone(case, note)
        yield case, note
    report_lone_notes(lone, column)
