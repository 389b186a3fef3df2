"""An ontology compiled for matching: built once, then opened at once from disk."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from medgraph import arrayfile
from medgraph._util.arrays import (
    Arrays,
    distinct,
    fingerprint,
    hash_strings,
    nest,
    unnest,
)
from medgraph._util.files import StrPath
from medgraph.extract.text.compact import KeyMap, PackedStrings
from medgraph.extract.text.language import DATA, Language, fold, phrases, read_fallbacks, read_short_forms
from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.text.spelling import Speller, english_dictionary
from medgraph.extract.text.tokens import Tokens
from medgraph.extract.vocabulary import terms
from medgraph.extract.vocabulary.codes import SourceCodes
from medgraph.extract.vocabulary.terms import TermCompiler, TermTable
from medgraph.ontology import semantic_types
from medgraph.ontology.hierarchy import Hierarchy

if TYPE_CHECKING:
    from medgraph.ontology.records import Ontology, Source

_FORMAT = 3
LARGE_ONTOLOGY = 10_000  # concepts
_CONCEPTS_AT_ONCE = 30_000
# MeSH's supplementary records: rare substances whose synonyms are often trade names and codes.
MINOR_ID = r"^C(\d{6}|\d{9})$"


@cache
def rules_version() -> str:
    """Part of an index's file name, so that new rules make a new index."""
    files = [path for path in sorted(DATA.iterdir()) if path.is_file() and path.name != "context.toml"]
    return fingerprint(_FORMAT, [path.read_text("utf-8") for path in files])


@dataclass(frozen=True)
class Index:
    meta: dict[str, Any]  # fingerprint, sources, language, type_sets
    ids: PackedStrings  # sorted
    names: PackedStrings
    type_set: np.ndarray
    codes: SourceCodes
    hierarchy: Hierarchy
    terms: TermTable
    speller: Speller
    dictionary: KeyMap

    @classmethod
    def build(cls, ontology: "Ontology", sources: "Sequence[Source]" = (), version: str = "") -> Self:
        import polars as pl

        from medgraph.extract.vocabulary.shortened import retyped_terms, shortened_names

        concepts = ontology.concepts
        language = Language.english()
        lexicon = Lexicon(language)
        compiler = TermCompiler(lexicon, int(concepts["terms"].list.len().sum()))
        known, usage = [hash_strings(language.spell(language.rules["spelled_right"].split()))], Counter[str]()
        type_sets = concepts["types"].list.join("\x1f")
        kinds = type_sets.unique().sort()
        kind_lists: list[list[str]] = [kind.split("\x1f") if kind else [] for kind in kinds]
        type_set = (type_sets.rank("dense") - 1).to_numpy().astype(np.min_scalar_type(len(kinds)))

        def of_kind(*names: str) -> np.ndarray:
            codes = frozenset(code for name in names for code in semantic_types.NAMED_SETS[name])
            return np.array([semantic_types.passes(types, codes) for types in kind_lists]).take(type_set)

        disorders, procedures = of_kind("disease"), of_kind("procedure")
        for piece in concepts.with_row_index().iter_slices(_CONCEPTS_AT_ONCE):
            rows = piece.select("index", "name", "terms", minor=pl.col("id").str.contains(MINOR_ID))
            rows = rows.explode("terms").drop_nulls("terms")
            minor, is_name = rows["minor"].to_numpy(), (rows["terms"] == rows["name"]).to_numpy()
            standing = np.where(
                is_name,
                np.where(minor, terms.MINOR_NAME, terms.NAME),
                np.where(minor, terms.MINOR_SYNONYM, terms.SYNONYM),
            )
            numbers, words = rows["index"].to_numpy(), rows["terms"].str.count_matches(r"\w{3,}").to_numpy()
            # A procedure's two words mostly mean something else in another order: "tube feeding".
            flexible = disorders[numbers] | (procedures[numbers] & (words > 2))
            tokens = compiler.add(rows["terms"].to_list(), numbers, standing, flexible & ~minor)
            known.append(tokens.words.spelled)
            usage.update(_word_usage(tokens, ~minor, language))
        major = ~concepts["id"].str.contains(MINOR_ID).to_numpy()
        shortened = shortened_names(concepts, of_kind("organism") & major, of_kind("chemical"), language)
        texts, numbers = shortened["text"].to_list(), shortened["index"].to_numpy()
        known.append(compiler.add(texts, numbers, np.full(len(texts), terms.SHORTENED)).words.spelled)
        retyped = retyped_terms(concepts.with_row_index().filter(disorders & major))
        compiler.add(
            retyped["text"].to_list(), retyped["index"].to_numpy(), np.full(len(retyped), terms.SHORTENED)
        )
        texts, numbers, standing = resolve_short_forms(read_short_forms(), compiler.look_up)
        tokens = compiler.add(texts, numbers, standing, disorders[numbers])
        known.append(tokens.words.spelled)
        usage.update(_word_usage(tokens, np.ones(len(tokens.origins), bool), language))
        fallbacks = read_fallbacks()
        lacking = zip(fallbacks.items(), compiler.look_up(list(fallbacks)), strict=True)
        texts, numbers, _ = resolve_short_forms(
            dict(entry for entry, found in lacking if not found), compiler.look_up
        )
        tokens = compiler.add(texts, numbers, np.full(len(texts), terms.SYNONYM), disorders[numbers])
        known.append(tokens.words.spelled)
        idioms = phrases(language.rules["not_mentions"])
        if len(concepts) >= LARGE_ONTOLOGY:
            idioms += phrases(language.rules["too_general"])
        compiler.add(idioms, np.full(len(idioms), terms.BLOCKED), np.full(len(idioms), terms.BUILT_IN_BLOCK))
        meta = {
            "fingerprint": fingerprint(version or ontology.fingerprint, rules_version()),
            "sources": [asdict(source) for source in sources or [ontology.source]],
            "language": language.rules,
            "type_sets": kind_lists,
        }
        table = compiler.table()  # first, as it needs the most scratch memory
        return cls(
            meta,
            PackedStrings.build(concepts["id"]),
            PackedStrings.build(concepts["name"]),
            type_set,
            SourceCodes.build(concepts),
            Hierarchy.build(len(concepts), *ontology.numbered_links),
            table,
            Speller.build(distinct(np.concatenate(known)), usage),
            english_dictionary(),
        )

    def arrays(self) -> Arrays:
        arrays = {"type_set": self.type_set}
        for name in ("ids", "names", "codes", "hierarchy", "terms", "speller", "dictionary"):
            arrays |= nest(name, getattr(self, name).arrays())
        return arrays

    @classmethod
    def from_arrays(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        return cls(
            meta,
            PackedStrings.from_arrays(unnest("ids", arrays)),
            PackedStrings.from_arrays(unnest("names", arrays)),
            arrays["type_set"],
            SourceCodes(**unnest("codes", arrays)),
            Hierarchy(**unnest("hierarchy", arrays)),
            TermTable.from_arrays(unnest("terms", arrays)),
            Speller.from_arrays(unnest("speller", arrays)),
            KeyMap.from_arrays(unnest("dictionary", arrays)),
        )

    def save(self, path: StrPath) -> None:
        arrayfile.save(path, "index", _FORMAT, self.meta, self.arrays())

    @classmethod
    def open(cls, path: StrPath) -> Self:
        content = arrayfile.load(path, "index", _FORMAT, mapped=True)
        return cls.from_arrays(content.meta, content.arrays)


def resolve_short_forms(
    forms: Mapping[str, Sequence[str]], look_up: Callable[[list[str]], list[list[int]]]
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Short forms as terms of the concepts that their meanings name, ready for `TermCompiler.add`."""
    named = iter(look_up([meaning for meanings in forms.values() for meaning in meanings]))
    texts, concepts, standing = [], [], []
    for form, meanings in forms.items():
        for rank, found in enumerate(filter(None, islice(named, len(meanings)))):
            texts.append(form)
            concepts.append(found[0])
            standing.append(terms.LISTED_ALTERNATIVE if rank else terms.LISTED)
    return texts, np.array(concepts, np.int32), np.array(standing, np.uint8)


def _word_usage(tokens: Tokens, wanted: np.ndarray, language: Language) -> Counter[str]:
    chosen = np.flatnonzero(wanted[tokens.document])
    _, examples, counts = np.unique(tokens.kind[chosen], return_index=True, return_counts=True)
    folded = list(map(fold, tokens.quote(chosen[examples], chosen[examples] + 1)))
    usage = Counter[str]()
    for word, spelled, count in zip(folded, language.spell(folded), counts.tolist(), strict=True):
        usage.update(dict.fromkeys((word, spelled), count))
    return usage
