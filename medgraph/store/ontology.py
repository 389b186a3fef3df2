"""Writing an ontology into a live database, around the documents and edits that are there, and reading it back."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from medgraph._util.arrays import batched
from medgraph._util.progress import track
from medgraph.extract.vocabulary.codes import SourceCodes
from medgraph.ontology.records import ConceptRecord, Ontology, Source
from medgraph.store.connection import Database

_BATCH = 10_000


def _concept_pages(database: Database) -> Iterator[list[ConceptRecord]]:
    return ([ConceptRecord(*row) for row in page] for page in database.pages_by_id("ontology/page"))


def read_ontology(database: Database, source: Source) -> Ontology:
    """All that came from files, without the curators' edits."""
    parts = [Ontology.from_records(source, page) for page in _concept_pages(database)]
    return Ontology.from_tables(
        source, pl.concat([part.concepts for part in parts]), pl.concat([part.links for part in parts])
    )


def read_terms(database: Database) -> Iterator[tuple[str, str, bool]]:
    """Each term with its concept's id, and whether it is that concept's name."""
    for page in _concept_pages(database):
        yield from ((term, concept.id, term == concept.name) for concept in page for term in concept.terms)


def write_ontology(
    database: Database, ontology: Ontology, added: Sequence[str], adding: bool
) -> dict[str, Any]:
    """Replace the main ontology or, if `adding`, one of the `added` tables. Any step may be run again.

    Gives the vanished concepts whose edits were moved to a successor, and those kept for lack of one.
    """
    source, concepts = ontology.source.name, ontology.concepts
    schema = pl.Schema({"id": pl.String, "owner": pl.String})
    pages = (pl.DataFrame(page, schema, orient="row") for page in database.pages_by_id("ontology/owners"))
    stored = pl.concat([pl.DataFrame(schema=schema), *pages])
    replaced = (
        [source] if adding else [name for name in stored["owner"].unique().drop_nulls() if name not in added]
    )
    mine = pl.col("owner").is_in([source, *replaced]).fill_null(False)
    others = stored.filter(~mine)

    database.run_in_parts("ontology/delete_links", sources=[source, *replaced])
    if adding:
        database.run("ontology/delete_synonyms", source=source)
        borrowed = others.drop_nulls("owner")
        for piece in concepts.join(borrowed, on="id", how="semi").iter_slices(_BATCH):
            database.run("ontology/write_synonyms", rows=piece.select("id", "terms").rows(), source=source)
        concepts, others = (
            concepts.join(borrowed, on="id", how="anti"),
            others.filter(pl.col("owner").is_null()),
        )
    for ids in batched(others.join(concepts, on="id", how="semi")["id"], _BATCH):
        database.run("ontology/yield_concepts", ids=ids, source=source)

    coded = concepts.with_columns(codes=pl.when(pl.col("codes").list.len() > 0).then("codes"))
    _write_table(database, "concepts", coded, source)

    vanished = stored.filter(mine).join(concepts, on="id", how="anti")["id"]
    kept = [
        row for ids in batched(vanished, _BATCH) for row in database.run("ontology/drop_concepts", ids=ids)
    ]
    moved = _successors(kept, ontology)
    for old, new in moved.items():
        database.run("ontology/move_edits", **{"from": old, "to": new})

    links = (
        ontology.links
        if adding
        else ontology.links.join(concepts, left_on="parent", right_on="id", how="semi")
    )
    _write_table(database, "links", links, source)
    database.run("ontology/rejoin_retired")
    return {"edits_moved": moved, "edits_dormant": [row["id"] for row in kept if row["id"] not in moved]}


def _write_table(database: Database, name: str, table: pl.DataFrame, source: str) -> None:
    pieces = track(list(table.iter_slices(_BATCH)), name.capitalize())
    database.write_all(
        [(f"ontology/write_{name}", {"rows": piece.rows(), "source": source})] for piece in pieces
    )


def _successors(vanished: list[dict[str, Any]], ontology: Ontology) -> dict[str, str]:
    """A concept's successor is the only one that cites it, or that it cites, or that shares a source code."""
    if not vanished or ontology.concepts.is_empty():
        return {}
    codes, ids = SourceCodes.build(ontology.concepts), ontology.concepts["id"]
    successors = {}
    for concept in vanished:
        cited = [form for code in concept["codes"] for form in (code, code.partition(":")[2])]
        for found in (
            ids.gather(codes.concepts_with(concept["id"])),
            ids.filter(ids.is_in(cited)),
            ids.gather(
                [number for code in concept["codes"] for number in codes.concepts_with(code)]
            ).unique(),
        ):
            if len(found) == 1:
                successors[concept["id"]] = found[0]
                break
    return successors
