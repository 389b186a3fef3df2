"""One home's connection to its database, its write lock and its index. Each is opened on first use."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from medgraph._util.files import private_folder, write_private
from medgraph._util.progress import log
from medgraph.errors import DatabaseError, InputError
from medgraph.extract.extractor import Extractor
from medgraph.extract.options import ExtractOptions
from medgraph.extract.vocabulary.index import Index
from medgraph.extract.vocabulary.vocabulary import Overlay, Vocabulary
from medgraph.loader.vocabularies import cached_index, load_vocabulary
from medgraph.server.folder import ServerFolder
from medgraph.settings import Credentials
from medgraph.store.edits import overlay_of, read_edits
from medgraph.store.record import Record, read_record

if TYPE_CHECKING:
    from medgraph.server.managed import ManagedServer
    from medgraph.store.connection import Database


class Session:
    def __init__(self, home: Path, own_server: Credentials | None) -> None:
        self.home = home
        self.own_server = own_server
        self.folder = ServerFolder(home)
        self._database: Database | None = None
        self._writing = False
        self._index: tuple[str, Index] | None = None

    def private(self, name: str) -> Path:
        private_folder(self.home)
        return private_folder(self.home / name)

    @cached_property
    def server(self) -> "ManagedServer":
        if self.own_server:
            raise InputError("MEDGRAPH_NEO4J_URI names your own server. Manage that one with its own tools.")
        from medgraph.server.managed import ManagedServer

        return ManagedServer(self.home)

    @property
    def database(self) -> "Database":
        from medgraph.store.connection import Database

        if self._database and not self._database.usable:
            self.disconnect()
        if self._database is None:
            self._database = (
                Database(self.own_server)
                if self.own_server
                else Database(self.server.start(), self.folder.check_space)
            )
        return self._database

    def disconnect(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    @property
    def untouched(self) -> bool:
        """No database exists yet, so there is nothing to start one for."""
        return not self.own_server and not self.folder.has_database

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One writer at a time. A killed writer's lock frees itself."""
        if self._writing:
            yield
            return
        from filelock import FileLock, Timeout

        with ExitStack() as locks:
            lock = FileLock(self.private("locks") / "write.lock")
            try:
                locks.enter_context(lock.acquire(timeout=1))
            except Timeout:
                log.info("Waiting for another medgraph command to finish")
                locks.enter_context(lock.acquire())
            if self.own_server:  # other machines write to it too
                read_record(self.database)
                self.database.run("record/create_lock")
                locks.enter_context(self.database.holding("record/lock"))
            self._writing = True
            try:
                yield
            finally:
                self._writing = False

    def ready(self) -> Record:
        """The record of a database with a whole vocabulary: an unfinished load is finished, or MeSH loaded."""
        if not self.untouched and (record := read_record(self.database)).sources and not record.loading:
            return record
        from medgraph.workspace import loading

        with self.writing():
            loading.make_ready(self)
            return read_record(self.database)

    def index(self, record: Record) -> Index:
        def build() -> Index:
            from medgraph.ontology.records import Source
            from medgraph.store.ontology import read_ontology

            with self.writing():
                if read_record(self.database) != record:
                    raise DatabaseError(
                        "Another command changed the vocabulary meanwhile. Run this one again."
                    )
                sources = [
                    Source(each["name"], each["credit"], each["restricted"]) for each in record.sources
                ]
                return Index.build(read_ontology(self.database, sources[0]), sources, record.version)

        if not self._index or self._index[0] != record.version:
            self._index = record.version, cached_index(self.private("index"), record.version, build)
        return self._index[1]

    def extractor(self, options: ExtractOptions | None, links: bool = False) -> Extractor:
        vocabulary = self.vocabulary(links)
        if options and options.engine == "quickumls" and not options.quickumls_index:
            from medgraph.extract.matching import quickumls
            from medgraph.store.ontology import read_terms

            def terms() -> Iterator[tuple[str, str, bool]]:
                self.ready()
                yield from read_terms(self.database)

            quickumls.build_index(quickumls.index_folder(vocabulary), terms())
        return Extractor(vocabulary, options)

    def vocabulary(self, links: bool = True) -> Vocabulary:
        """The ontology with the edits as they are now. Extraction needs no `links`, the slowest to find."""
        if not links and self.untouched:
            return load_vocabulary()
        # While the managed database has not changed, its last answer holds and the server is not needed.
        memo = self.private("index") / "edits.json"
        marker = None if self.own_server else self.folder.change_marker()
        known = orjson.loads(memo.read_bytes()) if marker and memo.exists() else {}
        if marker and known.get("marker") == marker and known["links"] >= links:
            return Vocabulary(self.index(Record(known["sources"], None)), Overlay(**known["overlay"]))
        record = self.ready()
        overlay = overlay_of(read_edits(self.database, "terms", *["links"] * links))
        if marker:
            known = {"marker": marker, "links": links, "sources": record.sources, "overlay": asdict(overlay)}
            write_private(memo, orjson.dumps(known))
        return Vocabulary(self.index(record), overlay)
