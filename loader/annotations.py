"""Documents whose mentions are annotated: JSON records, PubTator files and brat's pairs of files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from medgraph._util.files import StrPath
from medgraph.errors import InputError
from medgraph.loader.streams import existing, read_lines, suffix_of, visible_files
from medgraph.loader.tables import TableReader

_PASSAGE = re.compile(r"([^|\s]+)\|([ta])\|(.*)", re.DOTALL)
_BRAT_SPAN = re.compile(r"(T\S+)\t\S+ (\d+ \d+(?:;\d+ \d+)*)\t(.*)", re.DOTALL)
_BRAT_LINK = re.compile(r"N\S+\t\S+ (\S+) (\S+)")
# These stand before an id that MeSH or the UMLS itself writes bare, or before one with a prefix of its own.
_DATABASE = re.compile(r"^(MESH|MSH|UMLS|UMLS_CUI):|^[^:]+:(?=[^:]+:)", re.IGNORECASE)
_NO_CONCEPT = ("", "-", "-1")


class Annotation(NamedTuple):
    start: int
    end: int
    concepts: list[str]


Annotated = tuple[str, list[Annotation]]


def read_annotations(path: StrPath, encoding: str = "utf-8") -> list[Annotated]:
    """Each text with its mentions. A folder is a brat collection."""
    source = existing(path)
    if source.is_dir():
        documents = [_brat(file, encoding) for file in visible_files(source) if file.suffix.lower() == ".ann"]
    elif source.suffix.lower() == ".ann":
        documents = [_brat(source, encoding)]
    elif suffix_of(source) != ".parquet" and _is_pubtator(source, encoding):
        documents = list(_pubtator(source, encoding))
    elif source.suffix.lower() == ".txt" and source.with_suffix(".ann").exists():
        documents = [_brat(source.with_suffix(".ann"), encoding)]
    else:
        documents = list(_records(source, encoding))
    if not documents:
        raise InputError(
            f"{path} holds no annotated documents. Give JSON Lines, PubTator or brat's .ann files."
        )
    return documents


def _annotation(
    text: str, start: int, end: int, quoted: Any, concepts: Iterable[str], place: str
) -> Annotation:
    """Without outer spaces, which annotation tools often take in."""
    enclosed = text[start:end]
    agrees = quoted is None or (isinstance(quoted, str) and quoted.split() == enclosed.split())
    if not (0 <= start < end <= len(text) and enclosed.strip() and agrees):
        raise InputError(
            f"{place}: `start` and `end` ({start} and {end}) must count characters of the text, and enclose "
            "the words that the mention quotes. Check that the text was not edited after it was annotated."
        )
    start += len(enclosed) - len(enclosed.lstrip())
    ids = [_DATABASE.sub("", concept.strip()) for concept in concepts if concept.strip() not in _NO_CONCEPT]
    return Annotation(start, start + len(enclosed.strip()), ids)


def _records(path: Path, encoding: str) -> Iterator[Annotated]:
    remedy = "Annotated documents need `text` and `mentions`, or the PubTator or brat format."
    for row in TableReader([["text"], ["mentions"]], encoding, remedy=remedy).rows(path):
        text, mentions = row.text("text"), row.values[row.column("mentions") or ""]
        if not isinstance(mentions, list) or not all(map(_has_span, mentions)):
            raise InputError(f"{row.place}: `mentions` must be a list of objects with `start` and `end`.")
        yield (
            text,
            [
                _annotation(text, each["start"], each["end"], each.get("text"), _concepts(each), row.place)
                for each in mentions
            ],
        )


def _has_span(mention: Any) -> bool:
    return isinstance(mention, dict) and all(isinstance(mention.get(key), int) for key in ("start", "end"))


def _concepts(mention: dict[str, Any]) -> list[str]:
    given = mention.get("concepts", mention.get("concept")) or []
    return [str(concept) for concept in (given if isinstance(given, list) else [given])]


def _numbered_lines(path: Path, encoding: str) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its place."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            yield f"{path}, line {number}", line.rstrip("\r\n")


def _is_pubtator(path: Path, encoding: str) -> bool:
    return bool(_PASSAGE.match(next(_numbered_lines(path, encoding), ("", ""))[1]))


def _pubtator(path: Path, encoding: str) -> Iterator[Annotated]:
    """Offsets count through the title, one separating character, and the abstract."""
    passages: dict[str, dict[str, str]] = defaultdict(dict)
    mentions: dict[str, list[Annotation]] = defaultdict(list)
    for place, line in _numbered_lines(path, encoding):
        if passage := _PASSAGE.match(line):
            passages[passage[1]][passage[2]] = passage[3]
            continue
        document, *fields = line.split("\t")
        is_relation = len(fields) >= 3 and not fields[0].isdecimal()
        is_mention = len(fields) >= 4 and fields[0].isdecimal() and fields[1].isdecimal()
        if document not in passages or not (is_relation or is_mention):
            raise InputError(
                f"{place}: a PubTator mention follows its title and abstract, and has the document's id, "
                "start, end, text, type and concept, separated by tabs."
            )
        if is_mention:
            concepts = re.split(r"[|+,;]", fields[4]) if len(fields) > 4 else []
            text = "\n".join(passages[document].values())
            mentions[document].append(
                _annotation(text, int(fields[0]), int(fields[1]), fields[2], concepts, place)
            )
    for document, parts in passages.items():
        yield "\n".join(parts.values()), mentions[document]


def _brat(path: Path, encoding: str) -> Annotated:
    """Spans come from the T lines, and their concepts from the N lines."""
    if not path.with_suffix(".txt").exists():
        raise InputError(f"{path} needs its text beside it, as {path.with_suffix('.txt').name}.")
    text = "".join(read_lines(path.with_suffix(".txt"), encoding))
    lines = list(_numbered_lines(path, encoding))
    concepts = defaultdict(list)
    for _, line in lines:
        if link := _BRAT_LINK.match(line):
            concepts[link[1]].append(link[2])
    mentions = []
    for place, line in lines:
        if span := _BRAT_SPAN.match(line):
            offsets = [int(offset) for offset in re.split("[ ;]", span[2])]
            # A mention in several pieces quotes only those, and counts as the stretch that holds them all.
            quoted = span[3] if len(offsets) == 2 else None
            mentions.append(_annotation(text, min(offsets), max(offsets), quoted, concepts[span[1]], place))
        elif not line.startswith(tuple("ERAM#*")) and not _BRAT_LINK.match(line):
            raise InputError(
                f"{place}: a brat mention has an id, a tab, its type, start and end, a tab and its text."
            )
    return text, mentions
