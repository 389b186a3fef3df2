"""medgraph's own record in the database, which also marks the database as medgraph's."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import orjson

from medgraph._util.arrays import fingerprint
from medgraph.errors import DatabaseError
from medgraph.store.library import queries_in

if TYPE_CHECKING:
    from medgraph.store.connection import Database, Step

FORMAT = 2


@dataclass(frozen=True)
class Record:
    # The ontology and then the added tables, each with name, credit, restricted and fingerprint.
    sources: list[dict[str, Any]] = field(default_factory=list)
    loading: dict[str, Any] | None = None  # an unfinished load
    format: int | None = None  # None until the database is medgraph's
    schema: bool = False  # whether the indexes exist
    stale_mentions: bool = False  # from a migration until every dataset is extracted again

    @property
    def has_vocabulary(self) -> bool:
        return bool(self.sources) and not self.loading

    @property
    def is_prepared(self) -> bool:
        return self.format == FORMAT and self.schema


def version_of(sources: list[dict[str, Any]]) -> str:
    prints = [source["fingerprint"] for source in sources]
    return str(prints[0]) if len(prints) == 1 else fingerprint(prints)


def read_record(database: "Database") -> Record:
    """Refuses a database that is another program's, or a newer medgraph's."""
    stored = database.value("record/read")
    if stored is None:
        if taken := database.value("record/foreign_labels"):
            raise DatabaseError(
                f"The database already has {', '.join(taken)} nodes that medgraph did not make, and it will "
                "not touch them. Point MEDGRAPH_NEO4J_URI or MEDGRAPH_NEO4J_DATABASE at another one."
            )
        return Record()
    if stored["format"] > FORMAT:
        raise DatabaseError(
            f"The database has format {stored['format']}, and this medgraph reads up to {FORMAT}. Upgrade medgraph."
        )
    return Record(
        orjson.loads(stored.get("sources", "[]")),
        orjson.loads(stored.get("loading", "null")),
        stored["format"],
        bool(stored.get("schema")),
        bool(stored.get("stale_mentions")),
    )


def prepare_database(database: "Database") -> Record:
    """Make an empty database medgraph's, or migrate one of an older format. The caller holds the write lock."""
    record = read_record(database)
    if record.is_prepared:
        return record
    if record.format is None:
        database.run("record/write", changes={"format": FORMAT})
    database.together([(each.name, {}) for each in queries_in("schema")])
    database.run("record/await_indexes")
    migrations: list[Step] = [(f"migration/from_{old}", {}) for old in range(record.format or FORMAT, FORMAT)]
    database.together([*migrations, ("record/write", {"changes": {"format": FORMAT, "schema": True}})])
    return read_record(database)


def write_record(database: "Database", **changes: Any) -> None:
    database.run(
        "record/write",
        changes={name: value and orjson.dumps(value).decode() for name, value in changes.items()},
    )
