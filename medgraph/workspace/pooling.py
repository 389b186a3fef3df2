"""What a dataset remembers of how its records belong together, and its notes as cases."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import orjson

from medgraph._util.progress import log
from medgraph.classify.core.cases import pooled_corpus
from medgraph.classify.core.labelled_corpus import LabelledCorpus
from medgraph.errors import InputError
from medgraph.evaluation.dates import read_dates
from medgraph.loader.cases import case_of, column_values
from medgraph.loader.documents import Document, ReadOptions
from medgraph.loader.tables import column_key
from medgraph.store.connection import Database
from medgraph.store.datasets import DatasetState, read_all, write_state
from medgraph.store.documents import Mode


def record_settings(
    state: DatasetState | None, read: ReadOptions | None, first: Document, mode: Mode
) -> dict[str, Any]:
    """The dataset's `pool` and `joined_on` after it takes in a source that has this note."""
    read, state = read or ReadOptions(), state or DatasetState("")
    if mode == "fill" and state.name:  # storing predictions changes no setting
        read = ReadOptions()
    pool = pool_after(state, read)
    if pool and not column_values(first, pool):
        raise InputError(
            f"The notes are pooled by {pool}, and these have no such column beside their text. "
            "Add it, or give --pool with another column or with `none`."
        )
    if pool and not read.pool:
        log.info("The dataset stays pooled by %s; --pool none undoes that", pool)
    return {"pool": pool, "joined_on": read.on or (None if mode == "match" else state.joined_on)}


def pool_after(state: DatasetState, read: ReadOptions) -> str | None:
    """One spelling for a column, so that its cases stay the same ones."""
    if not read.pool:
        return state.pool
    return read.pool_column and column_key(read.pool_column)


def set_pool(database: Database, state: DatasetState, read: ReadOptions) -> None:
    """For a stored dataset, whose next reader links the cases."""
    if (pool := pool_after(state, read)) == state.pool:
        return
    if pool:
        columns = (orjson.loads(row.columns) for row in read_all(database, state))
        if not any(pool in map(column_key, names) for names in columns):
            raise InputError(f"The notes of {state.name} have no column {read.pool!r} to pool them by.")
    log.info("From now on, %s is %s", state.name, f"pooled by {pool}" if pool else "not pooled")
    write_state(database, state.name, pool=pool)


def as_cases(
    notes: LabelledCorpus, cases: Sequence[str | None], curated: Mapping[str, list[str]]
) -> LabelledCorpus:
    """`cases` has each note's case, and `curated` the labels that curators gave to cases."""
    members: dict[str, list[int]] = {}
    for row, case in enumerate(cases):
        if case is None:
            raise InputError("The dataset's cases were edited while they were read. Try again.")
        members.setdefault(case, []).append(row)
    documents: list[Document] = []
    for case, rows in members.items():
        own = [notes.documents[row] for row in rows]
        if (labels := curated.get(case)) is None:
            documents.append(case_of(case, own))
        else:
            pooled = case_of(case, [without_labels(note) for note in own])
            documents.append(replace(pooled, labels=labels, no_label_applies=not labels))
    corpus = pooled_corpus(notes.corpus, list(members.values()), [case.text for case in documents])
    return LabelledCorpus(notes.extractor, documents, corpus)


def without_labels(note: Document) -> Document:
    return replace(note, labels=[], no_label_applies=False)


def dated_by_last_note(cases: list[Document], column: str) -> list[Document]:
    """So a case that reaches into the test period is never trained on."""
    cases[0].column(column)
    written = sorted({value for case in cases for value in column_values(case, column)})
    day_of = dict(zip(written, read_dates(written, f"The column {column}"), strict=True))
    dated = []
    for case in cases:
        last = max(filter(None, map(day_of.get, column_values(case, column))), default="")
        others = {
            name: value for name, value in case.columns.items() if column_key(name) != column_key(column)
        }
        dated.append(replace(case, columns=others | {column: str(last)}))
    return dated
