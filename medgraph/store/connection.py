"""Runs the query files on a server, and turns the driver's failures into messages."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

import neo4j
from neo4j import exceptions

from medgraph.errors import DatabaseError
from medgraph.settings import Credentials
from medgraph.store.library import query

Step = tuple[str, dict[str, Any]]

_WRITERS = 2

logging.getLogger("neo4j").addHandler(logging.NullHandler())  # its retries end in one message of ours


class Database:
    def __init__(self, credentials: Credentials, before_growth: Callable[[], None] | None = None) -> None:
        self.credentials = credentials
        self._before_growth = before_growth
        self.usable = True  # until the server is lost
        with self._explained():
            try:
                self._driver = neo4j.GraphDatabase.driver(
                    credentials.uri,
                    auth=(credentials.username, credentials.password),
                    connection_timeout=10,
                    max_transaction_retry_time=3,
                    initial_retry_delay=0.05,
                    notifications_min_severity="OFF",
                    telemetry_disabled=True,
                )
            except (ValueError, exceptions.ConfigurationError) as error:
                raise DatabaseError(
                    f"MEDGRAPH_NEO4J_URI must look like bolt://host:7687 ({error})."
                ) from error
            try:
                self._driver.verify_connectivity()
            except BaseException:
                self._driver.close()
                raise

    def close(self) -> None:
        self._driver.close()

    def _session(self) -> neo4j.Session:
        return self._driver.session(database=self.credentials.database)

    def run(self, name: str, /, **parameters: Any) -> list[dict[str, Any]]:
        return self.together([(name, parameters)])

    def value(self, name: str, /, **parameters: Any) -> Any:
        """The first value of the first row, or None."""
        rows = self.run(name, **parameters)
        return next(iter(rows[0].values())) if rows else None

    def together(self, steps: Sequence[Step]) -> list[dict[str, Any]]:
        """Several queries in one transaction. Gives the last one's rows."""

        if self._before_growth and any(query(name).creates for name, _ in steps):
            self._before_growth()

        def work(transaction: neo4j.ManagedTransaction) -> list[dict[str, Any]]:
            rows = []
            for name, parameters in steps:
                rows = [dict(row) for row in transaction.run(query(name).text, parameters)]
            return rows

        with self._explained(), self._session() as session:
            return session.execute_write(work)

    def write_all(self, transactions: Iterable[Sequence[Step]]) -> None:
        """Independent transactions, two at a time, while the next one is being prepared."""
        running: deque[tuple[Sequence[Step], Future[Any]]] = deque()

        def finish_oldest() -> None:
            steps, future = running.popleft()
            try:
                future.result()
            except DatabaseError as error:
                if "Deadlock" not in (getattr(error.__cause__, "code", None) or ""):
                    raise
                wait([other for _, other in running])  # the driver's retries ran out, so it runs alone
                self.together(steps)

        with ThreadPoolExecutor(_WRITERS) as threads:
            for steps in transactions:
                if len(running) == _WRITERS:
                    finish_oldest()
                running.append((steps, threads.submit(self.together, steps)))
            while running:
                finish_oldest()

    def run_in_parts(self, name: str, /, **parameters: Any) -> None:
        """For a query that commits in transactions of its own."""
        with self._explained(), self._session() as session:
            session.run(query(name).text, parameters).consume()

    @contextmanager
    def holding(self, name: str) -> Iterator[None]:
        """Keep a query's locks. The server releases them if this process dies."""
        with self._explained(), self._session() as session, session.begin_transaction() as transaction:
            transaction.run(query(name).text).consume()
            yield
            transaction.rollback()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        where = self.credentials.uri.rpartition("@")[2]
        try:
            yield
        except exceptions.AuthError as error:
            raise DatabaseError(
                f"Neo4j at {where} refused the user name or password. For your own server, check "
                "MEDGRAPH_NEO4J_USERNAME and MEDGRAPH_NEO4J_PASSWORD."
            ) from error
        except (exceptions.ServiceUnavailable, exceptions.SessionExpired) as error:
            self.usable = False
            raise DatabaseError(
                f"Cannot reach Neo4j at {where}. Run the command again to restart the managed server and "
                "finish the job; for your own server, check that it runs and MEDGRAPH_NEO4J_URI."
            ) from error
        except exceptions.Neo4jError as error:
            raise DatabaseError(f"Neo4j at {where} failed with {error.code}. {_advice(error)}") from error
        except exceptions.DriverError as error:
            raise DatabaseError(f"The connection to Neo4j at {where} failed: {error}") from error


def _advice(error: exceptions.Neo4jError) -> str:
    code = error.code or ""
    if "Memory" in code:
        return "Give it more memory, with MEDGRAPH_HEAP for the managed server, and restart it."
    if "DatabaseNotFound" in code:
        return "Check MEDGRAPH_NEO4J_DATABASE."
    if "SyntaxError" in code:
        return "medgraph needs Neo4j 5.26 or newer."
    if "ClientError" in code:  # the server's own words could quote a note
        return "Check the user's rights, and any edit made in Cypher with a value of the wrong type."
    return "Check for a full disk, restart the server (`medgraph db stop`), and run the command again."
