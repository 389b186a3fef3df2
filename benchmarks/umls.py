"""The commands and queries with a vocabulary of the UMLS's size, beside MeSH."""

import tempfile
from pathlib import Path

from benchmarks.commands import query_times
from benchmarks.common import Tables, medgraph, read, scratch_workspace
from benchmarks.generate_umls import generate


def run(data: Path) -> Tables:
    notes, costs = data / "mtsamples/notes.jsonl", {}
    with tempfile.TemporaryDirectory() as release:
        generate(Path(release))
        for title, source in (("MeSH", "mesh"), ("Generated UMLS", release)):
            with scratch_workspace() as workspace:
                home = workspace.home
                costs[title] = {
                    "`ontology load`": medgraph(home, "ontology", "load", source),
                    "`ingest` the notes": medgraph(home, "ingest", notes, "--dataset", "notes"),
                    "`train` on them": medgraph(home, "train", "--dataset", "notes", "-o", home / "model"),
                    "`curate synonym`": medgraph(home, "curate", "synonym", "ticker", "Heart"),
                    "`extract` one note, first after a write": medgraph(
                        home, "extract", "--text", "Chest pain."
                    ),
                    "`extract` one note": medgraph(home, "extract", "--text", "Chest pain.", repeats=3),
                    "`predict` one note": medgraph(
                        home, "predict", home / "model", "--text", "Chest pain.", repeats=3
                    ),
                }
                if source == release:
                    first, second = read(notes)[:2]
                    dataset = workspace.dataset("notes")
                    workspace.store_predictions(workspace.train(dataset, "prototype"), dataset)
                    ids = {
                        key: workspace.concept(f"MSH:{code}")["id"]
                        for key, code in (("concept", "D009369"), ("from", "D001249"), ("to", "D006073"))
                    }
                    times = query_times(
                        workspace,
                        {
                            "dataset": "notes",
                            "document": first["id"],
                            "other": second["id"],
                            "label": first["label"],
                            **ids,
                        },
                    )
    yield (
        "umls",
        [{"Command": job, **{title: str(own[job]) for title, own in costs.items()}} for job in costs["MeSH"]],
    )
    yield "umls-queries", [{"Query": f"`{name}`", "ms": spent} for name, spent in times.items()]
