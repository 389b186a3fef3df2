"""Each command and its API call on stored Ohsumed, and the query library."""

from pathlib import Path
from typing import Any

import neo4j

from benchmarks.common import Tables, medgraph, ohsumed, scratch_workspace, seconds, write
from medgraph import Workspace, load_model
from medgraph.store.library import queries_in

_NOTE = "Chest pain on exertion, with atrial fibrillation."


def query_times(workspace: Workspace, values: dict[str, Any]) -> dict[str, str]:
    """Each library query as the Browser runs it: the faster of two runs, in milliseconds."""
    reach, times = workspace.db.start(), {}
    with neo4j.GraphDatabase.driver(
        reach.uri, auth=(reach.username, reach.password), notifications_min_severity="OFF"
    ) as driver:
        values = values | {"with": [values["concept"]]}
        for query in queries_in():
            parameters = query.bind(
                {name: value for name, value in values.items() if name in query.parameters}
            )
            spent = seconds(lambda: driver.execute_query(query.text, parameters, database_="neo4j"), 2)  # noqa: B023
            times[query.name] = f"{1000 * spent:,.0f}"
    return times


def run(data: Path) -> Tables:
    documents = ohsumed(data)
    with scratch_workspace() as workspace:
        home, first = workspace.home, documents[0]["id"]
        file, model = write(home / "ohsumed.jsonl", documents), home / "graph.model"
        dataset = workspace.ingest(file, "ohsumed")
        workspace.store_predictions(workspace.train(dataset, "prototype"), dataset)
        values = {"dataset": "ohsumed", "document": first, "other": documents[1]["id"], "label": "C14"}
        times = query_times(workspace, values | {"concept": "D009369", "from": "D001249", "to": "D006073"})
        yield "queries", [{"Query": f"`{name}`", "ms": spent} for name, spent in times.items()]

        workspace.train(dataset).save(model)
        loaded, curator = load_model(model), workspace.curator()
        jobs = {
            "--help": None,
            "db status": workspace.db.status,
            "ontology search asthma": lambda: workspace.search("asthma"),
            "ontology show asthma": lambda: workspace.concept("asthma"),
            "extract --text NOTE": lambda: workspace.extract([_NOTE]),
            "predict MODEL --text NOTE": lambda: loaded.predict([_NOTE]),
            "explain MODEL --text NOTE": lambda: loaded.explain([_NOTE]),
            "ingest --text NOTE --dataset one": lambda: workspace.ingest([_NOTE], "one"),
            "ingest FILE --dataset ohsumed": lambda: workspace.ingest(file, "ohsumed"),
            "similar DOC": lambda: dataset.similar(first),
            "db open DOC": lambda: workspace.browser_link(first),
            "query ancestors concept=asthma": lambda: workspace.query("ancestors", concept="asthma"),
            "curate synonym ticker Heart": lambda: curator.add_synonym("ticker", "Heart"),
            "curate list": curator.edits,
            "train --dataset ohsumed --method kernel -o OUT": lambda: workspace.train(dataset, "kernel"),
            "train --dataset ohsumed --method prototype -o OUT": lambda: workspace.train(
                dataset, "prototype"
            ),
            "train --dataset ohsumed -o OUT": lambda: workspace.train(dataset),
            "curate suggest --dataset ohsumed --only phrases": lambda: workspace.suggest(
                dataset, kinds=["phrases"]
            ),
            "db backup DUMP": lambda: workspace.db.backup(home / "dump"),
            "db restore DUMP --no-copy": lambda: workspace.db.restore(home / "dump", keep_copy=False),
        }
        actual = {
            "NOTE": _NOTE,
            "MODEL": model,
            "FILE": file,
            "DOC": first,
            "OUT": home / "out",
            "DUMP": home / "dump",
        }
        rows = []
        for command, call in jobs.items():
            repeats = 1 if any(word in command for word in ("OUT", "DUMP", "suggest")) else 3
            cost = medgraph(home, *(actual.get(word, word) for word in command.split()), repeats=repeats)
            workspace.db.start()
            rows.append(
                {
                    "Command": f"`{command}`",
                    "Whole command, s": f"{cost.seconds:.2f}",
                    "API, s": f"{seconds(call, repeats):.3f}" if call else "",
                }
            )
        yield "commands", rows
