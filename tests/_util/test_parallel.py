import json
import os
import signal
import tracemalloc

import polars as pl
import pytest
from distributed import LocalCluster

from medgraph import Extractor, GraphClassifier, extract_file, predict_file
from medgraph._util import texts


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


def test_worker_processes_give_the_same_output(vocabulary, records, tmp_path):
    for workers in (1, 2):
        extract_file(Extractor(vocabulary), records, tmp_path / f"{workers}.jsonl", workers=workers)
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()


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
