"""medgraph's own record in the database, which also marks the database as medgraph's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import orjson

from medgraph._util.arrays import fingerprint
from medgraph.errors import DatabaseError
from medgraph.store.library import queries_in

if TYPE_CHECKING:
    from medgraph.store.connection import Database

FORMAT = 1


@dataclass(frozen=True)
class Record:
    sources: list[
        dict[str, Any]
    ]  # the ontology, then the added tables: name, credit, restricted, fingerprint
    loading: dict[str, Any] | None  # an unfinished load

    @property
    def version(self) -> str:
        return version_of(self.sources)


def version_of(sources: list[dict[str, Any]]) -> str:
    prints = [source["fingerprint"] for source in sources]
    return str(prints[0]) if len(prints) == 1 else fingerprint(prints)


def read_record(database: "Database") -> Record:
    """Makes an empty database medgraph's, and refuses one that is another program's."""
    stored = database.value("record/read")
    if stored is None:
        if taken := database.value("record/foreign_labels"):
            raise DatabaseError(
                f"The database already has {', '.join(taken)} nodes that medgraph did not make, and it will "
                "not touch them. Point MEDGRAPH_NEO4J_URI or MEDGRAPH_NEO4J_DATABASE at another one."
            )
        database.run("record/write", changes={"format": FORMAT})
        stored = {"format": FORMAT}
    if stored["format"] > FORMAT:
        raise DatabaseError(
            f"The database has format {stored['format']}, and this medgraph reads up to {FORMAT}. Upgrade medgraph."
        )
    if not stored.get("schema"):
        database.together([(each.name, {}) for each in queries_in("schema")])
        database.run("record/await_indexes")
        database.run("record/write", changes={"schema": True})
    return Record(orjson.loads(stored.get("sources", "[]")), orjson.loads(stored.get("loading", "null")))


def write_record(database: "Database", **changes: Any) -> None:
    database.run(
        "record/write",
        changes={name: value and orjson.dumps(value).decode() for name, value in changes.items()},
    )
