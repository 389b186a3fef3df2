"""Time and peak memory of each command as the input grows."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.common import Tables, medgraph, read, scratch_workspace, write


def _grown(documents: list[dict[str, Any]], count: int) -> Iterator[dict[str, Any]]:
    """The documents, and then new ones that each join the halves of two with the same label."""
    draw, by_label = random.Random(0), {}
    for document in documents:
        by_label.setdefault(document["label"], []).append(document["text"])
    for number in range(count):
        label, text = (documents[number % len(documents)][key] for key in ("label", "text"))
        if number >= len(documents):
            other = draw.choice(by_label[label])
            text = text[: text.find(" ", len(text) // 2)] + other[other.find(" ", len(other) // 2) :]
        yield {"id": f"d{number}", "label": label, "text": text}


def run(data: Path) -> Tables:
    abstracts, notes = read(data / "ohsumed/train.jsonl"), read(data / "mtsamples/notes.jsonl")
    sizes = {
        f"{times * len(abstracts):,} abstracts": (abstracts, times * len(abstracts)) for times in (1, 10, 100)
    }
    columns = {}
    for title, (documents, count) in (sizes | {"50,000 notes": (notes, 50_000)}).items():
        with scratch_workspace() as workspace:
            workspace.load_ontology()
            home = workspace.home
            file, model = write(home / "input.jsonl", _grown(documents, count)), home / "model"
            columns[title] = {
                "`extract`": medgraph(home, "extract", file, "-o", home / "mentions.jsonl"),
                "`ingest --no-graphs`": medgraph(home, "ingest", file, "--dataset", "all", "--no-graphs"),
                "`db open DOC`": medgraph(home, "db", "open", "d0"),
                **{
                    f"`train --method {method}`": medgraph(
                        home, "train", "--dataset", "all", "--method", method, "-o", model
                    )
                    for method in ("kernel", "prototype", "graph")
                },
                "`predict`": medgraph(home, "predict", model, file, "-o", home / "predictions.jsonl"),
            }
            stored = sum(path.stat().st_size for path in home.glob("neo4j/data-*/databases/**/*"))
            columns[title]["Database on disk"] = f"{stored / 1e9:.1f} GB"
        yield (
            "scale",
            [
                {"Command": job, **{name: str(own[job]) for name, own in columns.items()}}
                for job in columns[title]
            ],
        )
