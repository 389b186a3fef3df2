"""Finds the loaded links that were deleted, copied or moved in Cypher, which leaves no mark on them."""

from typing import TYPE_CHECKING

import numpy as np

from medgraph.extract.vocabulary.index import Index
from medgraph.ontology.hierarchy import Hierarchy

if TYPE_CHECKING:
    from medgraph.store.connection import Database

_CHILD_FACTOR = 1_000_000_007
# Squaring under two primes keeps several changes from cancelling each other out.
_FIRST_PRIME, _SECOND_PRIME = 2_147_483_647, 2_147_483_629


def link_checksum(hierarchy: Hierarchy) -> int:
    """What `edits/links` gives after an offline import, which makes each concept's number its node's id."""
    children, parents = hierarchy.links()
    ends = (children.astype(np.int64) * _CHILD_FACTOR + parents + 1) % _FIRST_PRIME
    mixed = ends * ends % _FIRST_PRIME
    return int((mixed * mixed % _SECOND_PRIME).sum())


def read_link_changes(database: "Database", index: Index) -> tuple[list[list[str]], list[list[str]]]:
    """The links with a source that only the database has, and those that only the index has."""
    import polars as pl

    from medgraph.ontology.records import LINK_SCHEMA

    rows = [
        (child, parent)
        for page in database.pages_by_id("ontology/loaded_links")
        for child, parents in page
        for parent in parents
    ]
    stored = pl.DataFrame(rows, LINK_SCHEMA, orient="row").unique()
    ids = pl.Series(index.ids.take(np.arange(len(index.ids))))
    children, parents = index.hierarchy.links()
    indexed = pl.DataFrame({"child": ids.gather(children), "parent": ids.gather(parents)}, LINK_SCHEMA)

    def only_in(links: pl.DataFrame, others: pl.DataFrame) -> list[list[str]]:
        return sorted(map(list, links.join(others, on=LINK_SCHEMA.names(), how="anti").rows()))

    return only_in(stored, indexed), only_in(indexed, stored)
