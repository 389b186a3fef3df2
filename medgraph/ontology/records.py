"""An ontology as its loader read it: a table of concepts and a table of is-a links."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl
import xxhash

from medgraph.errors import InputError

TEXTS = pl.List(pl.String)
CONCEPT_SCHEMA = pl.Schema(
    {"id": pl.String, "name": pl.String, "terms": TEXTS, "types": TEXTS, "codes": TEXTS}
)
_PIECE = 200_000
LINK_SCHEMA = pl.Schema({"child": pl.String, "parent": pl.String})


class ConceptRecord(NamedTuple):
    id: str
    name: str
    terms: Sequence[str] = ()
    parents: Sequence[str] = ()
    types: Sequence[str] = ()
    codes: Sequence[str] = ()


@dataclass(frozen=True)
class Source:
    """Where concepts came from. `restricted` marks a licence that limits sharing them."""

    name: str
    credit: str = ""
    restricted: bool = False


@dataclass(frozen=True)
class Ontology:
    """Concepts are sorted by id, and each one's `terms` begin with its name."""

    source: Source
    concepts: pl.DataFrame = field(repr=False)
    links: pl.DataFrame = field(repr=False)

    @classmethod
    def from_tables(cls, source: Source, concepts: pl.DataFrame, links: pl.DataFrame) -> Self:
        """Put tables into the one order that makes every result independent of the order of rows.

        Rows with the same id are merged; the name of the lowest `rank`, if there is that column, wins.
        """
        if concepts.is_empty():
            raise InputError(f"{source.name} holds no concepts. Check the file and the filters.")
        repeated = concepts["id"].is_duplicated()
        if repeated.any():
            concepts = pl.concat(
                [concepts.filter(~repeated), _merged(concepts.filter(repeated))], how="diagonal"
            )
        order = concepts["id"].arg_sort()
        concepts = concepts.select(CONCEPT_SCHEMA.names())
        tidy = [
            concepts[order.slice(start, _PIECE)].with_columns(
                pl.col("types", "codes").fill_null([]).list.unique().list.sort(),
                terms=pl.concat_list("name", pl.col("terms").fill_null([]).list.sort()).list.unique(
                    maintain_order=True
                ),
            )
            for start in range(0, len(order), _PIECE)
        ]
        return cls(source, pl.concat(tidy), links.unique().sort("child", "parent"))

    @classmethod
    def empty(cls, source: Source) -> Self:
        return cls(source, pl.DataFrame(schema=CONCEPT_SCHEMA), pl.DataFrame(schema=LINK_SCHEMA))

    @classmethod
    def from_records(cls, source: Source, records: Iterable[ConceptRecord]) -> Self:
        rows = list(records)
        columns = {
            name: [value if isinstance(value := getattr(row, name), str) else list(value) for row in rows]
            for name in CONCEPT_SCHEMA
        }
        links = [(row.id, parent) for row in rows for parent in row.parents]
        return cls.from_tables(
            source, pl.DataFrame(columns, CONCEPT_SCHEMA), pl.DataFrame(links, LINK_SCHEMA, orient="row")
        )

    @cached_property
    def numbered_links(self) -> tuple[np.ndarray, np.ndarray]:
        """Child and parent as row numbers, for the links whose two ends are here."""
        numbers = self.concepts.select("id").with_row_index("number")
        linked = (
            self.links.join(numbers, left_on="child", right_on="id")
            .join(numbers, left_on="parent", right_on="id", suffix="_parent")
            .sort("number", "number_parent")
        )
        return linked["number"].to_numpy().astype(np.int64), linked["number_parent"].to_numpy().astype(
            np.int64
        )

    @cached_property
    def fingerprint(self) -> str:
        digest = xxhash.xxh3_64(self.source.name.encode())
        flat = pl.col("terms", "types", "codes").list.join("\x1f")
        for piece in self.concepts.iter_slices(_PIECE):
            digest.update(piece.with_columns(flat).write_csv().encode())
        for piece in self.links.iter_slices(1_000_000):
            digest.update(piece.write_csv().encode())
        return digest.hexdigest()

    def summary(self) -> dict[str, int | str]:
        from medgraph.ontology.cycles import cycles

        children, parents = self.numbered_links
        return {
            "source": self.source.name,
            "concepts": len(self.concepts),
            "terms": int(self.concepts["terms"].list.len().sum()),
            "links": len(children),
            "self_loops": int((children == parents).sum()),
            "cycles": len(cycles(len(self.concepts), children, parents)),
            "links_to_unknown_concepts": len(self.links) - len(children),
        }


def _merged(concepts: pl.DataFrame) -> pl.DataFrame:
    ranked = concepts.sort([name for name in ("rank", "name") if name in concepts.columns])
    ranked = ranked.with_columns(terms=pl.concat_list("name", pl.col("terms").fill_null([])))
    lists = [pl.col(name).explode().drop_nulls() for name in ("terms", "types", "codes")]
    return ranked.group_by("id").agg(pl.col("name").first(), *lists)
