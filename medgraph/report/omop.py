"""Mentions as rows of NOTE_NLP, a table of OMOP's Common Data Model 5.4."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from importlib.metadata import version
from itertools import count
from typing import Any

from medgraph.extract.flags import FLAGS, UNAFFIRMED

NOTE_NLP_COLUMNS = (
    "note_nlp_id",
    "note_id",
    "section_concept_id",
    "snippet",
    "offset",
    "lexical_variant",
    "note_nlp_concept_id",
    "note_nlp_source_concept_id",
    "nlp_system",
    "nlp_date",
    "nlp_datetime",
    "term_exists",
    "term_temporal",
    "term_modifiers",
)
_NO_MATCHING_CONCEPT = 0  # OMOP's own ids for concepts exist only in a site's vocabulary tables
_LONGEST_CELL = 249  # of the 250 characters that OMOP allows, CSV may need one for an apostrophe
_AROUND_MENTION = 80
_SENTENCE_END = re.compile(r"[.!?](?!\d)|[\r\n]")


def run_columns() -> dict[str, str]:
    """What all rows of one run share."""
    now = datetime.now()
    return {
        "nlp_system": f"medgraph {version('medgraph')}",
        "nlp_date": f"{now:%Y-%m-%d}",
        "nlp_datetime": f"{now:%Y-%m-%d %H:%M:%S}",
    }


def note_nlp_row(note_id: str, text: str, mention: Mapping[str, Any], run: dict[str, str]) -> dict[str, Any]:
    """Without its `note_nlp_id`, which `numbered` adds once the batches are back in order."""
    modifiers = {"concept": mention["concept"], "section": mention["section"] or ""}
    modifiers |= {flag.name: "true" if mention[flag.name] else "false" for flag in FLAGS}
    return {
        "note_id": note_id,
        "section_concept_id": _NO_MATCHING_CONCEPT,
        "snippet": _snippet(text, mention["start"], mention["end"]),
        "offset": str(mention["start"]),
        "lexical_variant": mention["text"][:_LONGEST_CELL],
        "note_nlp_concept_id": _NO_MATCHING_CONCEPT,
        "note_nlp_source_concept_id": _NO_MATCHING_CONCEPT,
        **run,
        "term_exists": "N" if any(mention[flag] for flag in UNAFFIRMED) else "Y",
        "term_temporal": "past" if mention["historical"] else "present",
        "term_modifiers": ",".join(f"{name}={value}" for name, value in modifiers.items()),
    }


def _snippet(text: str, start: int, end: int) -> str:
    """It stays within the sentence, so that it shows nothing of a section that was left out."""
    before = _SENTENCE_END.split(text[max(0, start - _AROUND_MENTION) : start])[-1]
    after = _SENTENCE_END.split(text[end : end + _AROUND_MENTION])[0]
    return " ".join(f"{before}{text[start:end]}{after}".split())[:_LONGEST_CELL]


def numbered(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """JSON Lines, with `note_nlp_id` as each object's first field."""
    numbers = count(1)
    for chunk in chunks:
        yield b"".join(b'{"note_nlp_id":%d,%s\n' % (next(numbers), line[1:]) for line in chunk.splitlines())
