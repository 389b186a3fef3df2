"""Loading MeSH and ingesting Ohsumed, beside plain MERGE in batches of 1,000 rows."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import neo4j

from benchmarks.common import Tables, make_task, ohsumed, scratch_workspace, seconds, write
from medgraph import Workspace, load_vocabulary
from medgraph._util.arrays import batched
from medgraph.classify.kernel.training import graph_space
from medgraph.graphs.enrichment import REDUCTION, SIMILARITY
from medgraph.loader.ontologies.mesh import read_default_mesh
from medgraph.server.programs import neo4j_folder
from medgraph.store.library import queries_in

_QUERIES = Path(__file__).with_name("plain_merge")


def _merge(workspace: Workspace, tables: dict[str, Iterable[Any]]) -> None:
    reach = workspace.db.start()
    with neo4j.GraphDatabase.driver(reach.uri, auth=(reach.username, reach.password)) as driver:
        for text in [
            *(each.text for each in queries_in("schema")),
            (_QUERIES / "constraint.cypher").read_text(),
        ]:
            driver.execute_query(text, database_="neo4j")
        for name, rows in tables.items():
            query = (_QUERIES / f"{name}.cypher").read_text()
            for batch in batched(rows, 1000):
                driver.execute_query(query, rows=batch, database_="neo4j")


def _plain_mesh(workspace: Workspace) -> None:
    mesh = read_default_mesh()
    _merge(workspace, {"concepts": mesh.concepts.drop("codes").iter_rows(), "is_a": mesh.links.iter_rows()})


def _plain_ingest(workspace: Workspace, documents: list[dict[str, Any]]) -> None:
    task = make_task(documents, vocabulary="mesh")
    space, ids = (
        graph_space(task.corpus, task.labels, SIMILARITY, REDUCTION),
        [each["id"] for each in documents],
    )
    concepts, mentions = (
        task.corpus.vocabulary.ids(space.concepts.keys),
        task.corpus.mentions(count_all=True).tocoo(),
    )
    nodes, links = (matrix.tocoo() for matrix in space.graphs(task.corpus.mentions()))
    mentioned = zip(
        mentions.row, task.corpus.vocabulary.ids(mentions.col), mentions.data.tolist(), strict=True
    )
    ends = zip(
        links.row, space.children[links.col], space.parents[links.col], links.data.tolist(), strict=True
    )
    tables = {
        "documents": ((each["id"], each["text"], each["label"]) for each in documents),
        "mentions": ((ids[row], concept, int(count), 0) for row, concept, count in mentioned),
        "nodes": (
            (ids[row], concepts[at], weight)
            for row, at, weight in zip(nodes.row, nodes.col, nodes.data.tolist(), strict=True)
        ),
        "links": (
            (ids[row], concepts[child], concepts[parent], weight) for row, child, parent, weight in ends
        ),
    }
    _merge(workspace, tables)


def run(data: Path) -> Tables:
    neo4j_folder(), load_vocabulary("mesh")  # downloads are not timed
    documents = ohsumed(data)
    with scratch_workspace() as plain:
        theirs = [seconds(lambda: _plain_mesh(plain)), seconds(lambda: _plain_ingest(plain, documents))]
    with scratch_workspace() as own:
        file = write(own.home / "ohsumed.jsonl", documents)
        ours = [seconds(lambda: own.load_ontology("mesh")), seconds(lambda: own.ingest(file))]
    jobs = ("Load MeSH into an empty home", "Ingest Ohsumed with its graphs")
    yield (
        "store",
        [
            {
                "Job": job,
                "Plain `MERGE`, s": f"{slow:.1f}",
                "medgraph, s": f"{fast:.1f}",
                "Ratio": f"{slow / fast:.1f}",
            }
            for job, slow, fast in zip(jobs, theirs, ours, strict=True)
        ],
    )
