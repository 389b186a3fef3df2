"""The vocabulary inside a model of format 1, as today's extractor needs it."""

from typing import Any

import numpy as np

from medgraph._util.arrays import Arrays, Strings, nest, spread, unnest
from medgraph.extract.text.compact import KeyMap, PackedStrings, SortedKeys
from medgraph.extract.text.language import read_rules
from medgraph.extract.text.phrases import BloomFilter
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
    return meta | {"index": meta["index"] | {"language": language}}, _compact(arrays)


def _compact(old: Arrays) -> Arrays:
    """Format 1 had whole keys in hash tables, and plain strings."""
    new = {
        name: array for name, array in old.items() if name.startswith(("type_set", "codes/", "hierarchy/"))
    }
    for name in ("ids", "names", "speller/targets"):
        new |= nest(name, PackedStrings.pack(Strings(**unnest(name, old)), level=0).arrays())
    for name in ("speller/slips", "dictionary"):
        new |= nest(name, KeyMap.build(*_contents(old, name)).arrays())
    new |= nest("speller/known", SortedKeys.build(_contents(old, "speller/known")[0]).arrays())
    keys, firsts = _contents(old, "terms/table/phrases")
    owners, entries = spread(firsts, old["terms/meanings"][firsts].astype(np.intp))
    table = terms.TermTable(
        SortedKeys.build(keys[owners]),
        BloomFilter(old["terms/table/beginnings"]),
        old["terms/concept"][entries],
        old["terms/exact"][entries],
        _traits(old)[entries],
    )
    return new | nest("terms", table.arrays())


def _contents(old: Arrays, table: str) -> tuple[np.ndarray, np.ndarray]:
    """A hash table's keys, which lie in order, and their values."""
    used = old[f"{table}/values"] >= 0
    return old[f"{table}/keys"][used], old[f"{table}/values"][used]


def _traits(arrays: Arrays) -> np.ndarray:
    meanings = [
        _STANDINGS[byte % len(_STANDINGS)] + sum(trait for bit, trait in _TRAITS.items() if byte & bit)
        for byte in range(256)
    ]
    traits = np.array(meanings, np.int16).take(arrays["terms/traits"])
    traits[arrays["terms/concept"] == terms.BLOCKED] += terms.BUILT_IN_BLOCK - terms.NAME
    return traits
