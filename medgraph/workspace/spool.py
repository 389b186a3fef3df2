"""A source, read and checked whole into a private file before the database changes."""

import secrets
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import orjson
import xxhash
from filelock import FileLock, Timeout

from medgraph._util.progress import log
from medgraph.errors import InputError
from medgraph.loader.documents import Document, DocumentSource, ReadOptions, dump_columns, read_documents
from medgraph.store.datasets import NO_LABEL, StoredDocument


@dataclass
class Spool:
    path: Path
    first: Document = field(default_factory=lambda: Document("", ""))
    size: int = 0
    unlabelled: int = 0
    no_label_applies: int = 0
    without_text: int = 0
    multilabel: bool = False
    most_labels: int = 0  # of any one document
    label_uses: Counter[str] = field(default_factory=Counter)
    digest: str = ""

    def count(self, document: Document) -> None:
        if not self.size:
            self.first = document
        self.size += 1
        self.unlabelled += not document.labelled
        self.no_label_applies += document.no_label_applies
        self.without_text += not document.full_text.strip()
        self.multilabel |= document.multilabel
        self.most_labels = max(self.most_labels, len(document.labels))
        self.label_uses.update(document.labels)


@contextmanager
def spooled(folder: Path, source: DocumentSource, options: ReadOptions | None) -> Iterator[Spool]:
    spool = Spool(folder / f"{secrets.token_hex(8)}.draft")
    lock = spool.path.with_suffix(".lock")
    try:
        _erase_abandoned(folder)
        with FileLock(lock):
            _fill(spool, read_documents(source, options))
            if spool.without_text == spool.size:
                raise InputError("No document has any text. Name the right column with --text-column.")
            if spool.without_text:
                log.warning("%s of %s documents have no text.", f"{spool.without_text:,}", f"{spool.size:,}")
            yield spool
    finally:
        spool.path.unlink(missing_ok=True)
        lock.unlink(missing_ok=True)


def _fill(spool: Spool, documents: Iterator[Document]) -> None:
    digest = xxhash.xxh3_64()
    spool.path.touch(0o600)
    with spool.path.open("wb") as stream:
        for document in documents:
            labels = [NO_LABEL] if document.no_label_applies else document.labels
            line = orjson.dumps([document.id, document.full_text, labels, dump_columns(document)])
            stream.write(line + b"\n")
            digest.update(line)
            spool.count(document)
    spool.digest = digest.hexdigest()


def read_spool(path: Path, spellings: Mapping[str, str]) -> Iterator[StoredDocument]:
    with path.open("rb") as stream:
        for document, text, labels, columns in map(orjson.loads, stream):
            yield StoredDocument(
                document, text, columns, sorted({spellings.get(each, each) for each in labels})
            )


def spool_digest(path: Path) -> str:
    digest = xxhash.xxh3_64()
    with path.open("rb") as stream:
        for line in stream:
            digest.update(line[:-1])
    return digest.hexdigest()


def _erase_abandoned(folder: Path) -> None:
    """A killed command leaves notes behind, and its lock free."""
    for lock in folder.glob("*.lock"):
        with suppress(Timeout), FileLock(lock, timeout=0):
            lock.with_suffix(".draft").unlink(missing_ok=True)
            lock.unlink(missing_ok=True)
