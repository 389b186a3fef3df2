import json
import os
import signal
import subprocess
import sys
import time
import tracemalloc

import polars as pl
import pytest
from distributed import Client, LocalCluster

from medgraph import Extractor, GraphClassifier, extract_file, predict_file
from medgraph._util import texts
from medgraph._util.parallel import map_batches
from medgraph.errors import MedgraphError


@pytest.fixture
def records(notes, monkeypatch):
    monkeypatch.setattr(texts, "_BATCH_DOCUMENTS", 20)
    return [{"id": f"d{at:04}", "text": f"{notes[0][at % 12]} Day {at}."} for at in range(600)]


@pytest.fixture
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
    ) as local:
        yield local


@pytest.mark.slow
def test_worker_processes_give_the_same_output(vocabulary, records, tmp_path):
    for workers in (1, 2):
        extract_file(Extractor(vocabulary), records, tmp_path / f"{workers}.jsonl", workers=workers)
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()


@pytest.mark.slow
def test_a_cluster_gives_the_same_output_though_a_worker_is_killed(
    vocabulary, notes, records, cluster, tmp_path
):
    victim = next(iter(cluster.workers.values())).pid

    def killing_midway():
        for number, record in enumerate(records):
            if number == 300:
                os.kill(victim, signal.SIGKILL)
            yield record

    model = GraphClassifier(vocabulary).fit(*notes).model_
    predict_file(model, killing_midway(), tmp_path / "cluster.jsonl", scheduler=cluster.scheduler_address)
    predict_file(model, records, tmp_path / "local.jsonl")
    assert (tmp_path / "cluster.jsonl").read_bytes() == (tmp_path / "local.jsonl").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("lost", ["workers", "scheduler"])
def test_a_cluster_that_falls_apart_ends_the_work_with_a_message(cluster, lost, monkeypatch):
    monkeypatch.setattr("medgraph._util.cluster.PATIENCE", 2)

    def batches():
        for number in range(100):
            if number == 10:
                cluster.scale(0) if lost == "workers" else cluster.close()
                while lost == "workers" and cluster.scheduler.workers:
                    time.sleep(0.05)
            yield number

    with pytest.raises(MedgraphError, match="lost all its workers" if lost == "workers" else "was lost"):
        list(map_batches(max, 0, batches(), cluster.scheduler_address))


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["pass", "os.kill(os.getpid(), 9)"])
def test_no_model_stays_on_the_cluster(cluster, ending):
    script = f"""import os
from medgraph._util.parallel import map_batches
for _ in map_batches(max, 0, range(9), "{cluster.scheduler_address}"):
    print("working", flush=True)
    {ending}"""
    assert b"working" in subprocess.run([sys.executable, "-c", script], capture_output=True).stdout

    def left_behind():
        on_workers = client.run(lambda dask_worker: list(dask_worker.plugins)).values()
        return "medgraph" in str([*on_workers, *cluster.scheduler.plugins, *cluster.scheduler.worker_plugins])

    with Client(cluster) as client:
        deadline = time.monotonic() + 30
        while left_behind() and time.monotonic() < deadline:
            time.sleep(0.1)
        assert not left_behind()


def test_a_worker_process_that_dies_gives_a_message():
    with pytest.raises(MedgraphError, match="fewer --workers"):
        list(map_batches(lambda _, batch: os._exit(1), None, range(3), workers=2))


@pytest.mark.slow
def test_worker_processes_end_with_a_killed_command():
    script = """import os
from medgraph._util.parallel import map_batches
for _ in map_batches(max, 0, range(9), workers=2):
    os.kill(os.getpid(), 9)"""
    # The workers inherit the pipes, so this returns only once they have all ended.
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert result.returncode == -signal.SIGKILL


def test_commands_read_partitions_on_a_cluster(workspace, records, cluster, tmp_path, cli):
    for kind in ("parquet", "jsonl"):
        (tmp_path / kind).mkdir()
        for number, part in enumerate(pl.DataFrame(records).iter_slices(200)):
            (part.write_parquet if kind == "parquet" else part.write_ndjson)(
                tmp_path / kind / f"part-{number}.{kind}"
            )
    assert cli("extract", tmp_path / "parquet", "--scheduler", cluster.scheduler_address) == cli(
        "extract", tmp_path / "jsonl"
    )
    report = json.loads(cli("ingest", tmp_path / "jsonl", "--scheduler", cluster.scheduler_address, "--json"))
    assert report["graphs_written"] == 600
    assert workspace.ingest(tmp_path / "jsonl").report["graphs_written"] == 0


@pytest.mark.slow
def test_memory_does_not_grow_with_the_input(vocabulary, records, tmp_path):
    def peak(count):
        tracemalloc.start()
        extract_file(
            Extractor(vocabulary),
            ({"id": at, "text": "Asthma. " * 20} for at in range(count)),
            tmp_path / "out.jsonl",
            workers=1,
        )
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    assert peak(2000) < 1.5 * peak(200)
