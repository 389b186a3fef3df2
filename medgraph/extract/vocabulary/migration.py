"""The vocabulary inside a model of format 1, as today's extractor needs it."""

from typing import Any

from medgraph._util.arrays import Arrays
from medgraph.extract.text.language import read_rules


def from_format_1(meta: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """Its terms were hashed under its own rules for words, so those stay. The cues and headings are today's."""
    language = read_rules("english") | meta["index"]["language"] | read_rules("context")
    return meta | {"index": meta["index"] | {"language": language}}, arrays
