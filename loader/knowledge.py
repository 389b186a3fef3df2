"""What users know about their classes and terms: reference texts, anchors and short forms."""

from medgraph._util.files import StrPath
from medgraph.errors import InputError
from medgraph.extract.text.language import parse_short_forms
from medgraph.loader.documents import ReadOptions, read_documents
from medgraph.loader.streams import existing, read_lines
from medgraph.loader.tables import TableReader

_CONCEPT_COLUMNS = ("concept", "concept_id", "id", "cui", "name", "concept_name")


def read_references(path: StrPath, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """(label, text), from documents in any format."""
    pairs = []
    for number, document in enumerate(
        read_documents(path, ReadOptions(encoding=encoding, empty_labels="unknown")), 1
    ):
        if not document.labels:
            raise InputError(f"{path}: reference {number} has no label. Each needs `label` and `text`.")
        pairs += [(label, document.full_text) for label in document.labels]
    return pairs


def read_anchors(path: StrPath, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """(label, concept id or name)."""
    reader = TableReader(
        [["label"], _CONCEPT_COLUMNS], encoding, remedy="Anchors need `label` and `concept`."
    )
    pairs = []
    for row in reader.rows(existing(path)):
        label = " ".join(row.text("label").split())
        concept = next(filter(None, (row.text(name).strip() for name in _CONCEPT_COLUMNS)), "")
        if not label or not concept:
            raise InputError(f"{row.place}: an anchor needs both a label and a concept.")
        pairs.append((label, concept))
    if not pairs:
        raise InputError(f"{path} holds no anchors.")
    return pairs


def read_short_forms(path: StrPath) -> dict[str, list[str]]:
    return parse_short_forms("".join(read_lines(existing(path))), str(path))
