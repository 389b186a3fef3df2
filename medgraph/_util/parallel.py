"""Runs one function over a stream of batches: here, in threads, in worker processes, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from medgraph.errors import InputError, MedgraphError

S = TypeVar("S")
B = TypeVar("B")
R = TypeVar("R")

# Starting workers costs about as much as this many batches, so a short input never starts any.
_BATCHES_ALONE = 24
_MOST_WORKERS, _MOST_THREADS = 8, 3
_PATIENCE = 30  # seconds

_Submit = Callable[[Any, Any], Any]  # from a function and a batch to a future
_shared_in_worker: Any = None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_threads(function: Callable[[B], R], batches: Sequence[B]) -> list[R]:
    """For work that is mostly NumPy's, which lets other threads run."""
    if (count := min(_MOST_THREADS, _cores(), len(batches))) < 2:
        return list(map(function, batches))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(function, batches))


def map_batches(
    function: Callable[[S, B], R],
    shared: S,
    batches: Iterable[B],
    scheduler: str | None = None,
    workers: int | None = None,
) -> Iterator[tuple[B, R]]:
    """Each batch with its result, in order. Only a few batches are in memory at a time."""
    batches = iter(batches)
    count = workers or min(_MOST_WORKERS, _cores())
    if not scheduler:
        for batch in islice(batches, None if count == 1 else 0 if workers else _BATCHES_ALONE):
            yield batch, function(shared, batch)
    if (first := next(batches, None)) is None:
        return
    with _cluster(scheduler, shared) if scheduler else _processes(count, shared) as (submit, width):
        running = deque([(first, submit(function, first))])
        while running:
            running.extend(
                (batch, submit(function, batch)) for batch in islice(batches, 2 * width - len(running))
            )
            batch, future = running.popleft()
            yield batch, future.result()


def _keep(shared: Any) -> None:
    global _shared_in_worker
    _shared_in_worker = shared


def _call(function: Callable[[Any, Any], Any], batch: Any) -> Any:
    return function(_shared_in_worker, batch)


@contextmanager
def _processes(count: int, shared: Any) -> Iterator[tuple[_Submit, int]]:
    # Unlike the standard library's workers, loky's do not run the user's script again.
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        count, initializer=_keep, initargs=(shared,), env={"OPENBLAS_NUM_THREADS": "1"}
    )
    try:
        yield (lambda function, batch: pool.submit(_call, function, batch)), count
    finally:
        pool.shutdown(kill_workers=True)


def _call_on_cluster(function: Callable[[Any, Any], Any], plugin: str, batch: bytes) -> Any:
    import pickle

    from distributed import get_worker

    holder: Any = get_worker().plugins[plugin]
    return function(holder.shared, pickle.loads(batch))


@contextmanager
def _cluster(address: str, shared: Any) -> Iterator[tuple[_Submit, int]]:
    import pickle
    import secrets

    try:
        from distributed import Client, WorkerPlugin
    except ImportError:
        raise InputError(
            '--scheduler needs the `dask` extra. In a clone of medgraph: pip install ".[dask]"'
        ) from None

    # The scheduler gives a plugin to every worker, also to one that joins later or replaces a dead one.
    class Shared(WorkerPlugin):
        def __init__(self) -> None:
            self.shared = shared

    try:
        client = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MedgraphError(f"Cannot reach a Dask scheduler at {address}. Check that it runs.") from error
    name = f"medgraph-{secrets.token_hex(8)}"

    def submit(function: Any, batch: Any) -> Any:
        # Dask logs a failed task's arguments, so the notes travel as opaque bytes.
        return client.submit(_call_on_cluster, function, name, _Opaque(pickle.dumps(batch)), pure=False)

    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError as error:
            raise MedgraphError(f"The Dask scheduler at {address} has no workers. Start some.") from error
        client.register_plugin(Shared(), name=name)
        try:
            yield submit, max(2, sum(client.nthreads().values()))
        finally:
            client.unregister_worker_plugin(name)


class _Opaque(bytes):
    def __repr__(self) -> str:
        return f"<{len(self)} bytes>"
