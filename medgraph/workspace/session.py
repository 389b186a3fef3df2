"""One home's connection to its database, and its write lock. Each is opened on first use."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from medgraph._util.files import private_folder
from medgraph._util.progress import log
from medgraph.errors import InputError
from medgraph.server.folder import ServerFolder
from medgraph.settings import Credentials
from medgraph.store.record import Record, read_record

if TYPE_CHECKING:
    from medgraph.server.managed import ManagedServer
    from medgraph.store.connection import Database

# Nothing but the next command restarts the managed server, so waiting for it is of no use.
_MANAGED_RETRY_SECONDS = 3


class Session:
    def __init__(self, home: Path, own_server: Credentials | None) -> None:
        self.home = home
        self.own_server = own_server
        self.folder = ServerFolder(home)
        self._database: Database | None = None
        self._writing = False
        self._asked_over_http = False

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
        if self._database is None and self.own_server:
            self._database = Database(self.own_server)
        elif self._database is None:
            self._database = Database(self.server.start(), self.folder.check_space, _MANAGED_RETRY_SECONDS)
        return self._database

    def last_transaction(self) -> list[str]:
        """The managed server's. For one question HTTP is cheaper than the driver, and for many it is dearer."""
        # The password goes to the port only while the server runs, as another program may have it otherwise.
        if not (self._database or self._asked_over_http) and self.folder.process():
            from medgraph.server.configuration import LOOPBACK
            from medgraph.store.bookmark import bookmark_over_http

            self._asked_over_http = True
            state = self.folder.state()
            if bookmark := bookmark_over_http(LOOPBACK, state["ports"]["HTTP"], state["password"]):
                return bookmark
        return self.database.last_transaction()

    def disconnect(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    @property
    def untouched(self) -> bool:
        """No database exists yet, so there is nothing to start one for."""
        return not self.own_server and not self.folder.has_database

    def record(self) -> Record:
        return Record() if self.untouched else read_record(self.database)

    @contextmanager
    def writing(self, patience: float = -1) -> Iterator[None]:
        """One writer at a time. A killed writer's lock frees itself. Waiting past `patience` is a TimeoutError."""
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
                locks.enter_context(lock.acquire(timeout=patience))
            if self.own_server:  # other machines write to it too
                self.record()  # refuses another program's database
                locks.enter_context(self.database.locked())
            self._writing = True
            try:
                yield
            finally:
                self._writing = False
