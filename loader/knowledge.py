"""What users know about their classes and terms: reference texts, anchors and annotated mentions."""

from typing import Any, NamedTuple

from medgraph._util.files import StrPath
from medgraph.errors import InputError
from medgraph.extract.text.language import parse_short_forms
from medgraph.loader.documents import ReadOptions, read_documents
from medgraph.loader.streams import existing, read_lines
from medgraph.loader.tables import TableReader

_CONCEPT_COLUMNS = ("concept", "concept_id", "id", "cui", "name", "concept_name")


class Annotation(NamedTuple):
    start: int
    end: int
    concepts: list[str]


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


def read_annotations(path: StrPath, encoding: str = "utf-8") -> list[tuple[str, list[Annotation]]]:
    """Texts with `mentions`, each with `start`, `end`, and `concepts` or `concept`."""
    reader = TableReader(
        [["text"], ["mentions"]], encoding, remedy="Annotated documents need `text` and `mentions`."
    )
    documents = []
    for row in reader.rows(existing(path)):
        text, mentions = row.text("text"), row.values[row.column("mentions") or ""]
        if not isinstance(mentions, list) or not all(_fits(mention, text) for mention in mentions):
            raise InputError(
                f"{row.place}: `mentions` must be a list of objects whose `start` and `end` count characters "
                "of the text and, where `text` is given, enclose it."
            )
        documents.append(
            (text, [Annotation(each["start"], each["end"], _concepts(each)) for each in mentions])
        )
    if not documents:
        raise InputError(f"{path} holds no documents.")
    return documents


def _fits(mention: Any, text: str) -> bool:
    if not isinstance(mention, dict) or not all(
        isinstance(mention.get(key), int) for key in ("start", "end")
    ):
        return False
    quoted = text[mention["start"] : mention["end"]]
    return 0 <= mention["start"] < mention["end"] <= len(text) and mention.get("text", quoted) == quoted


def _concepts(mention: dict[str, Any]) -> list[str]:
    given = mention.get("concepts", mention.get("concept")) or []
    return [str(concept) for concept in (given if isinstance(given, list) else [given])]


def read_short_forms(path: StrPath) -> dict[str, list[str]]:
    return parse_short_forms("".join(read_lines(existing(path))), str(path))
