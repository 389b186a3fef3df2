"""A hospital's own terms, as a table of id, name, synonyms, parents and, optionally, types and codes."""

import re
from pathlib import Path

from medgraph.errors import InputError
from medgraph.loader.tables import Row, TableReader
from medgraph.ontology.records import LONGEST_ID, ConceptRecord, Ontology, Source

# Terms hold commas ("Hypertension, Pulmonary"); ids, types and codes do not.
_BETWEEN_TERMS = re.compile(r"[|;\n]")
_BETWEEN_IDS = re.compile(r"[|;,\n]")


def read_term_table(path: Path, encoding: str = "utf-8") -> Ontology:
    remedy = "A table of terms has the columns id, name, synonyms and parents."
    records = []
    for row in TableReader([["id"], ["name"]], encoding, remedy=remedy).rows(path):
        concept, name = row.text("id").strip(), " ".join(row.text("name").split())
        if not concept or not name:
            raise InputError(f"{row.place}: a concept needs both an id and a name.")
        if len(concept) > LONGEST_ID:
            raise InputError(f"{row.place}: the id is longer than {LONGEST_ID:,} characters. Shorten it.")
        synonyms = _listed(row, _BETWEEN_TERMS, "synonyms", "synonym", "terms")
        parents, types, codes = (
            _listed(row, _BETWEEN_IDS, f"{column}s", column) for column in ("parent", "type", "code")
        )
        records.append(ConceptRecord(concept, name, synonyms, parents, types, codes))
    return Ontology.from_records(Source(path.name), records)


def _listed(row: Row, separator: re.Pattern[str], *names: str) -> list[str]:
    column = row.column(*names) or ""
    value = row.values.get(column)
    parts = value if isinstance(value, list) else separator.split(row.text(*names))
    return list(filter(None, (" ".join(row.as_text(column, part).split()) for part in parts)))
