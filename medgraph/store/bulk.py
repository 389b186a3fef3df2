"""An ontology as input for Neo4j's offline importer, which is several times as fast as transactions."""

from pathlib import Path
from typing import Any

import orjson
import polars as pl

from medgraph.ontology.records import Ontology
from medgraph.store.record import FORMAT

_LIST_SEPARATOR = "\x1f"


def import_arguments(ontology: Ontology, sources: list[dict[str, Any]], folder: Path) -> list[str]:
    """Write the importer's files into a folder, and give the arguments of `neo4j-admin` that read them.

    The tool must run in a sibling of the folder: it reads commas and brackets in a whole path as syntax.
    """
    source = pl.lit(ontology.source.name)
    with (folder / "concepts.csv").open("wb") as stream:
        for number, piece in enumerate(ontology.concepts.with_row_index(":ID").iter_slices(200_000)):
            lists = {
                f"{name}:string[]": pl.col(name).list.join(_LIST_SEPARATOR).replace("", None)
                for name in ("terms", "types", "codes")
            }
            piece.select(":ID", "id", "name", **lists, source=source).write_csv(
                stream, include_header=not number
            )
    children, parents = ontology.numbered_links
    pl.DataFrame({":START_ID": children, ":END_ID": parents}).with_columns(
        source=source.cast(pl.Categorical)
    ).write_csv(folder / "links.csv")
    record = {":ID": len(ontology.concepts), "format:long": FORMAT, "sources": orjson.dumps(sources).decode()}
    pl.DataFrame([record]).write_csv(folder / "record.csv")
    return [
        *("database", "import", "full", "neo4j"),
        f"--nodes=Concept=../{folder.name}/concepts.csv",
        f"--nodes=Medgraph=../{folder.name}/record.csv",
        f"--relationships=IS_A=../{folder.name}/links.csv",
        "--id-type=actual",
        "--array-delimiter=U+001F",
        "--legacy-style-quoting=false",
        "--max-off-heap-memory=1g",
        "--bad-tolerance=0",
    ]
