"""Which records must stay on one side of a split: a patient's, and those that share their labels' key."""

from collections.abc import Sequence
from dataclasses import replace

from scipy.cluster.hierarchy import DisjointSet

from medgraph._util.label_spelling import label_key
from medgraph._util.progress import log
from medgraph.loader.cases import column_values
from medgraph.loader.documents import Document
from medgraph.loader.tables.rows import key_text

_PATIENT_COLUMNS = ("subject_id", "person_id", "patient_id")  # MIMIC's, OMOP's, and the usual one
_GROUP = "(group)"


def grouped(
    documents: list[Document], group: str | None, on: str | None, pool: str | None
) -> tuple[list[Document], str | None]:
    """The documents, and their column of groups. `group` is the user's choice, in place of the usual ones."""
    if not documents or not (on or pool):
        return documents, group
    if group:
        for document in documents:
            document.column(group)
        columns = [group]
    else:
        usual = [*filter(None, [on]), *_PATIENT_COLUMNS]
        columns = [name for name in dict.fromkeys(usual) if column_values(documents[0], name)]
        if not columns:
            return documents, None
        log.info("Records that share their %s stay together in every split", " or ".join(columns))
    numbers = _group_numbers(documents, columns)
    return [
        replace(document, columns=document.columns | {_GROUP: number})
        for document, number in zip(documents, numbers, strict=True)
    ], _GROUP


def _group_numbers(documents: Sequence[Document], columns: Sequence[str]) -> list[int]:
    """A case whose notes have several values ties those groups together."""
    together = DisjointSet(range(len(documents)))
    first_with: dict[tuple[str, object], int] = {}
    for row, document in enumerate(documents):
        for column in columns:
            for value in filter(None, map(key_text, column_values(document, column))):
                together.merge(row, first_with.setdefault((column, label_key(value)), row))
    return [together[row] for row in range(len(documents))]
