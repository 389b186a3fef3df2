"""The vocabulary inside a model of format 1, as today's extractor needs it."""

from typing import Any

import numpy as np

from medgraph._util.arrays import Arrays
from medgraph.extract.text.language import read_rules
from medgraph.extract.vocabulary import terms

# Format 1 had one byte for a term: three bits of standing, and then a bit for each trait.
_STANDINGS = (
    terms.MINOR_SYNONYM,
    terms.MINOR_NAME,
    terms.SYNONYM,
    terms.LISTED_ALTERNATIVE,
    terms.LISTED,
    terms.NAME,
    terms.CURATED,
    terms.CURATED_BLOCK,
)
_TRAITS = {
    8: terms.ACRONYM,
    16: terms.CAPITAL_FIRST,
    32: terms.CAPITAL_LAST,
    64: terms.INVERTED,
    128: terms.SYMBOL,
}


def from_format_1(meta: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """Its terms were hashed under its own rules for words, so those stay. The cues and headings are today's."""
    language = read_rules("english") | meta["index"]["language"]
    return meta | {"index": meta["index"] | {"language": language}}, arrays | {
        "terms/traits": _traits(arrays)
    }


def _traits(arrays: Arrays) -> np.ndarray:
    meanings = [
        _STANDINGS[byte % len(_STANDINGS)] + sum(trait for bit, trait in _TRAITS.items() if byte & bit)
        for byte in range(256)
    ]
    traits = np.array(meanings, np.int16).take(arrays["terms/traits"])
    traits[arrays["terms/concept"] == terms.BLOCKED] += terms.BUILT_IN_BLOCK - terms.NAME
    return traits
