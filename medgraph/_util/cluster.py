"""Batches on a Dask cluster, which may lose its workers, its scheduler or its client at any time."""

import asyncio
import logging
import pickle
import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from distributed import Client, KilledWorker, SchedulerPlugin, WorkerPlugin, get_worker

from medgraph.errors import MedgraphError

PATIENCE = 30  # seconds

# What the client raises once its scheduler has gone. Dask's closed connection is an OSError.
_CONNECTION_ERRORS = (OSError, CancelledError, asyncio.CancelledError)


class Cluster:
    def __init__(self, client: Client, address: str, plugin: str) -> None:
        self._client, self._address, self._plugin = client, address, plugin
        with self._connected():
            self.width = max(2, sum(client.nthreads().values()))

    def submit(self, function: Callable[[Any, Any], Any], batch: Any) -> Any:
        # Dask logs a failed task's arguments, so the notes travel as opaque bytes.
        with self._connected():
            return self._client.submit(
                _call, function, self._plugin, _Opaque(pickle.dumps(batch)), pure=False
            )

    def result(self, future: Any) -> Any:
        """Dask itself would wait for ever for a worker to come back."""
        worker_seen = time.monotonic()
        with self._connected():
            while True:
                with suppress(TimeoutError):
                    return future.result(timeout=1)
                if self._client.nthreads():
                    worker_seen = time.monotonic()
                elif time.monotonic() - worker_seen > PATIENCE:
                    raise MedgraphError(
                        f"The Dask scheduler at {self._address} has lost all its workers. "
                        "Start some, and run the command again."
                    )

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise MedgraphError(
                "One batch has ended several of Dask's workers, probably for lack of memory. Give them more."
            ) from None
        except (Exception, asyncio.CancelledError) as error:
            if isinstance(error, _CONNECTION_ERRORS) or self._client.status != "running":
                raise _lost_scheduler(self._address) from error
            raise


@contextmanager
def cluster(address: str, shared: Any) -> Iterator[Cluster]:
    """Every worker holds `shared` until the work ends, however it ends."""
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MedgraphError(f"Cannot reach a Dask scheduler at {address}. Check that it runs.") from error
    name = f"medgraph-{secrets.token_hex(8)}"
    with _closing_quietly(client):
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
            for plugin in _plugins(name, client.id, shared):
                client.register_plugin(plugin, name=name)
        except TimeoutError as error:
            raise MedgraphError(f"The Dask scheduler at {address} has no workers. Start some.") from error
        except _CONNECTION_ERRORS as error:
            raise _lost_scheduler(address) from error
        yield Cluster(client, address, name)


@contextmanager
def _closing_quietly(client: Client) -> Iterator[None]:
    """Without its scheduler, a client logs tracebacks as it closes, which would bury the message."""
    logger = logging.getLogger("distributed.client")
    try:
        yield
    finally:
        was_disabled, logger.disabled = logger.disabled, True
        try:
            client.close()
        finally:
            logger.disabled = was_disabled


def _plugins(name: str, own_client: str, shared: Any) -> tuple[SchedulerPlugin, WorkerPlugin]:
    # Classes inside a function travel whole, so the scheduler needs no medgraph to run its one.
    class CleanUp(SchedulerPlugin):
        """A killed client cannot take its model back, so the scheduler does that when the client leaves."""

        def remove_client(self, scheduler: Any, client: str) -> None:
            if client == own_client:
                scheduler.remove_plugin(name)
                if name in scheduler.worker_plugins:
                    scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, name)

    class Holder(WorkerPlugin):
        """The scheduler gives it to every worker, also to one that joins later or replaces a dead one."""

        def __init__(self) -> None:
            self.shared = shared

    return CleanUp(), Holder()


def _lost_scheduler(address: str) -> MedgraphError:
    return MedgraphError(f"The connection to the Dask scheduler at {address} was lost. Check that it runs.")


def _call(function: Callable[[Any, Any], Any], plugin: str, batch: bytes) -> Any:
    holder: Any = get_worker().plugins[plugin]
    return function(holder.shared, pickle.loads(batch))


class _Opaque(bytes):
    def __repr__(self) -> str:
        return f"<{len(self)} bytes>"
