"""Ingesting in two steps. The source is read and checked whole into a spool file, from which the
database is then written, by this command or, after an interruption, by the next one."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import orjson
import xxhash
from filelock import FileLock, Timeout

from medgraph._util.label_spelling import preferred_spellings
from medgraph._util.progress import log
from medgraph.errors import DatabaseError, InputError
from medgraph.extract.options import ExtractOptions
from medgraph.loader.documents import (
    Document,
    DocumentSource,
    ReadOptions,
    dump_columns,
    read_documents,
    source_path,
)
from medgraph.store.documents import delete_dataset, write_documents
from medgraph.workspace.session import Session


@dataclass
class Spool:
    path: Path
    first: Document = field(default_factory=lambda: Document("", ""))
    size: int = 0
    unlabelled: int = 0
    without_text: int = 0
    multilabel: bool = False
    digest: str = ""
    spellings: dict[str, str] = field(default_factory=dict)


def ingest(
    session: Session,
    source: DocumentSource,
    name: str | None,
    read: ReadOptions | None,
    extract: ExtractOptions | None,
    check: Callable[[str, Spool], None] | None = None,
) -> dict[str, Any]:
    """Store the documents and labels, and report what changed. `check` may refuse them first."""
    path = source_path(source)
    if not (name := name or (str(path.resolve()) if path else None)):
        raise InputError("Documents that come from no file need a dataset name.")
    with _spooled(session, source, read) as spool, session.writing():
        if check:
            check(name, spool)
        session.ready()
        options = session.extractor(extract).options  # wrong options must fail before anything is written
        return _store(session, name, spool, options)


@contextmanager
def _spooled(session: Session, source: DocumentSource, options: ReadOptions | None) -> Iterator[Spool]:
    folder = session.private("spool")
    spool = Spool(folder / f"{secrets.token_hex(8)}.draft")
    digest, uses = xxhash.xxh3_64(), Counter[str]()
    lock = spool.path.with_suffix(".lock")
    try:
        _erase_abandoned(folder)
        with FileLock(lock):
            spool.path.touch(0o600)
            with spool.path.open("wb") as stream:
                for document in read_documents(source, options):
                    line = orjson.dumps(
                        [document.id, document.full_text, document.labels, dump_columns(document)]
                    )
                    stream.write(line + b"\n")
                    digest.update(line)
                    uses.update(document.labels)
                    spool.first = spool.first if spool.size else document
                    spool.size += 1
                    spool.unlabelled += not document.labels
                    spool.without_text += not document.full_text.strip()
                    spool.multilabel |= document.multilabel
            if spool.without_text == spool.size:
                raise InputError("No document has any text. Name the right column with --text-column.")
            if spool.without_text:
                log.warning("%s of %s documents have no text.", f"{spool.without_text:,}", f"{spool.size:,}")
            spool.digest, spool.spellings = digest.hexdigest(), preferred_spellings(uses)
            yield spool
    finally:
        spool.path.unlink(missing_ok=True)
        lock.unlink(missing_ok=True)


def _erase_abandoned(folder: Path) -> None:
    """A killed command leaves notes behind, and its lock free."""
    for lock in folder.glob("*.lock"):
        with suppress(Timeout), FileLock(lock, timeout=0):
            lock.with_suffix(".draft").unlink(missing_ok=True)
            lock.unlink(missing_ok=True)


def _kept_spool(session: Session, name: str) -> Path:
    return session.private("spool") / f"{xxhash.xxh3_64_hexdigest(name.encode())}.pending"


def _store(session: Session, name: str, spool: Spool, options: ExtractOptions) -> dict[str, Any]:
    """Make the dataset match the spool. The caller holds the write lock."""
    database = session.database
    state = database.value("dataset/read", dataset=name) or {}
    if state.get("pending") == "delete":
        state = finish_pending(session, name, state)
    report: dict[str, Any] = {"new": 0, "changed": 0, "vanished": [], "vanished_with_edits": 0}
    changes: dict[str, Any] = {"options": orjson.dumps(asdict(options), option=orjson.OPT_SORT_KEYS).decode()}
    if state.get("pending") or (state.get("digest"), state.get("documents")) != (spool.digest, spool.size):
        spool.path.replace(_kept_spool(session, name))
        pending = orjson.dumps({"digest": spool.digest, "spellings": spool.spellings}).decode()
        changes |= {"pending": pending, "multilabel": spool.multilabel, "size": spool.size, "extracted": None}
        database.run("dataset/write", dataset=name, changes=changes)
        report = _write(session, name, pending)
    elif changes["options"] != state["options"]:
        database.run("dataset/write", dataset=name, changes=changes)
    if spool.unlabelled:
        log.info("%s of %s documents have no label", f"{spool.unlabelled:,}", f"{spool.size:,}")
    if vanished := report["vanished"]:
        log.warning(
            "%d documents are no longer in the file and were removed: %s",
            len(vanished),
            ", ".join(vanished[:10]),
        )
    return {"dataset": name, "documents": spool.size, "unlabelled": spool.unlabelled, **report}


def finish_pending(session: Session, name: str, state: dict[str, Any]) -> dict[str, Any]:
    """Complete an ingest or a deletion, and give the dataset's state after it."""
    if state["pending"] == "delete":
        _kept_spool(session, name).unlink(missing_ok=True)
        delete_dataset(session.database, name)
        return {}
    log.info("Finishing the interrupted ingest of %s", name)
    _write(session, name, state["pending"])
    return dict(session.database.value("dataset/read", dataset=name))


def _write(session: Session, name: str, pending: str) -> dict[str, Any]:
    path, plan = _kept_spool(session, name), orjson.loads(pending)
    if not path.exists() or _digest(path) != plan["digest"]:
        raise DatabaseError(f"Ingesting {name} did not finish. Run `medgraph ingest` for it again.")

    def rows() -> Iterator[dict[str, Any]]:
        with path.open("rb") as stream:
            for document, text, labels, columns in map(orjson.loads, stream):
                labels = sorted({plan["spellings"][label] for label in labels})
                yield {"id": document, "text": text, "file_labels": labels, "columns": columns}

    report = write_documents(session.database, name, rows(), plan["digest"])
    session.database.run("dataset/write", dataset=name, changes={"pending": None, "digest": plan["digest"]})
    path.unlink()
    return report


def _digest(path: Path) -> str:
    digest = xxhash.xxh3_64()
    with path.open("rb") as stream:
        for line in stream:
            digest.update(line[:-1])
    return digest.hexdigest()
