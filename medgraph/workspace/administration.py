"""The `db` commands: the managed server's life, and its backups."""

from datetime import datetime
from pathlib import Path
from typing import Any

from medgraph._util.files import StrPath, atomic_write
from medgraph._util.outputs import BACKUP, check_output
from medgraph.errors import DatabaseError, InputError
from medgraph.loader.streams import existing
from medgraph.settings import Credentials
from medgraph.workspace.session import Session


class Administration:
    def __init__(self, session: Session) -> None:
        self._session = session

    def start(self) -> Credentials:
        """Start the managed server, or check that your own answers."""
        self._session.disconnect()
        return self._session.database.credentials

    def stop(self) -> bool:
        """Whether the managed server was running."""
        self._session.disconnect()
        return self._session.server.stop()

    def status(self) -> dict[str, Any]:
        """Starts nothing and changes nothing."""
        if own := self._session.own_server:
            self.start()
            return {"running": True, "managed": False, "uri": own.uri}
        return self._session.server.status()

    def backup(self, path: StrPath) -> None:
        """The whole database, as a Neo4j dump. The server is stopped meanwhile."""
        session, server = self._session, self._session.server
        check_output(path, kind=BACKUP)
        if session.untouched:
            raise InputError(f"There is no database in {session.home} yet, so nothing to back up.")
        from medgraph.workspace.dataset import stored_datasets

        with session.writing():
            # What is half written is finished from files beside the database, which a dump does not hold.
            session.ready()
            stored_datasets(session)
            session.disconnect()
            with server.offline(), atomic_write(path) as stream:
                server.admin("database", "dump", "neo4j", "--to-stdout", stdout=stream)

    def restore(self, path: StrPath, keep_copy: bool = True) -> Path | None:
        """Replace the database with a backup. A file that does not load leaves the database as it is.

        With `keep_copy`, a database that exists is first backed up into the home. Gives that file.
        """
        session, server, dump = self._session, self._session.server, existing(path)
        with session.writing():
            copy = None
            if keep_copy and not session.untouched:
                copy = session.private("backups") / f"before-restore-{datetime.now():%Y%m%d-%H%M%S}.dump"
                try:
                    self.backup(copy)
                except DatabaseError as error:
                    raise DatabaseError(
                        f"{error} To restore without a copy of the present database, use --no-copy."
                    ) from error
            try:
                server.replace_database(lambda: self._load(dump))
            except DatabaseError as error:
                if copy:
                    copy.unlink()
                raise InputError(
                    f"{path} could not be restored, and the database is unchanged. {error}"
                ) from error
            session.disconnect()
            session.ready()
        return copy

    def _load(self, dump: Path) -> None:
        with dump.open("rb") as stream:
            self._session.server.admin("database", "load", "neo4j", "--from-stdin", stdin=stream)
