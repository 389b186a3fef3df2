"""Mondo's diseases and HPO's findings, each joined to the MeSH concept that it is, or put under one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from medgraph.extract.text.language import Language, phrases, read_short_forms
from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.vocabulary.terms import wording_keys
from medgraph.loader.ontologies.clinical_findings import Finding, findings
from medgraph.loader.ontologies.mesh import INDRA
from medgraph.ontology.records import ConceptRecord, Ontology, Source

_RULES = Path(__file__).with_name("clinical.toml")
_CODE_SOURCES = {
    "UMLS": "UMLS",
    "UMLS_CUI": "UMLS",
    "ICD10CM": "ICD10CM",
    "ICD9": "ICD9CM",
    "ICD9CM": "ICD9CM",
    "HP": "HP",
}
_MESH = ("MESH", "MSH")
_THINGS = ("A", "B", "D")  # MeSH's anatomy, organisms and chemicals, which no disorder is
_SYMPTOMS = "C23"
_CONGENITAL = "C16"
_INITIALS = re.compile(r"\S*[A-Z]\S*[A-Z\d]\S*|\S{1,3}")
# Mondo's synonyms include gene symbols, initials in lower case ("soft", "gave") and remarks in brackets,
# and HPO has "bone nose" for a fractured one.
_UNSAFE_SYNONYM = re.compile(rf"{_INITIALS.pattern}|[a-z]{{1,6}}|.*\)|bone .*")


@dataclass(frozen=True)
class _Entry:
    """A concept as its own source has it."""

    id: str
    name: str
    synonyms: Sequence[str]
    parents: Sequence[str]
    codes: Sequence[str] = ()
    in_mesh: Sequence[str] = ()  # its cross-references


def disorders(mesh: Ontology) -> dict[str, Ontology]:
    """What each source adds: new concepts, and rows with the further terms and codes of known ones."""
    import tomllib

    rules = tomllib.loads(_RULES.read_text("utf-8"))
    merger = _Merger(mesh, rules)
    sources = {
        "Mondo": _below(_mondo(), rules["mondo_branches"]),
        "HPO": _below(_entries("hp.json", ""), rules["hpo_branches"]),
    }
    for name, entries in sources.items():
        merger.place(entries, references_are_exact=name == "Mondo")
    for entries in sources.values():
        merger.claim_synonyms(entries)
    sources["medgraph (model-written)"] = merger.place_findings(list(findings(rules)))
    return {
        name: Ontology.from_records(Source(name), merger.records(entries))
        for name, entries in sources.items()
    }


def _entries(file: str, prefix: str) -> Iterator[_Entry]:
    for entry in orjson.loads(INDRA.file(file).read_bytes()):
        references = [(reference["namespace"], reference["id"]) for reference in entry.get("xrefs", [])]
        yield _Entry(
            prefix + entry["id"],
            entry["name"],
            entry.get("synonyms", []),
            [prefix + parent for parent in entry.get("relations", {}).get("is_a", [])],
            [
                f"{_CODE_SOURCES.get(source, source)}:{code.rpartition(':')[2]}"
                for source, code in references
                if source in _CODE_SOURCES or source == "DOID"
            ],
            [code for source, code in references if source in _MESH],
        )


def _mondo() -> Iterator[_Entry]:
    """With the codes that the Disease Ontology gives the same diseases, as it has more of ICD's."""
    further = {entry.id: entry.codes for entry in _entries("doid.json", "")}
    for entry in _entries("mondo.json", "MONDO:"):
        yield replace(
            entry, codes=[*entry.codes, *(new for code in entry.codes for new in further.get(code, ()))]
        )


def _below(entries: Iterable[_Entry], tops: list[str]) -> list[_Entry]:
    by_id, children = {}, defaultdict(list)
    for entry in entries:
        by_id[entry.id] = entry
        for parent in entry.parents:
            children[parent].append(entry.id)
    reached, waiting = set(tops), list(tops)
    while waiting:
        fresh = set(children[waiting.pop()]) - reached
        reached |= fresh
        waiting += fresh
    return [by_id[concept] for concept in sorted(reached)]


class _Merger:
    def __init__(self, mesh: Ontology, rules: dict[str, Any]) -> None:
        self._lexicon = Lexicon(Language.english())
        concepts = mesh.concepts.filter(
            pl.col("id").str.starts_with("D")
            | ~pl.col("types").list.first().str.starts_with("D").fill_null(False)
        )
        self._names: dict[str, str] = dict(concepts.select("id", "name").rows())
        self._types: dict[str, list[str]] = dict(concepts.select("id", "types").rows())
        self._meaning = self._known_wordings(concepts)  # by a wording's key
        self._loose = set(phrases(rules["loose"]))
        self._same_as: dict[str, str] = rules["same_as"]
        self._circumstances, self._courses = rules["circumstances"].split(), rules["courses"].split()
        self._key: dict[str, int] = {}  # of each wording in the entries
        self._concept: dict[str, str] = {}  # for each entry, the concept that it is
        self._left_out: dict[str, Sequence[str]] = {}  # with their parents
        self._terms: dict[str, list[str]] = defaultdict(list)  # by entry
        self._by_code: dict[str, str] = {}
        self._parents: dict[str, list[str]] = {}  # of the new concepts, as entries or MeSH concepts

    def _keys(self, texts: Sequence[str]) -> list[int]:
        return list(wording_keys(texts, self._lexicon).tolist())

    def _learn_keys(self, entries: Sequence[_Entry | Finding]) -> None:
        """Of each name, that name less its first word, and each synonym."""
        texts = [
            text for entry in entries for text in (entry.name, entry.name.partition(" ")[2], *entry.synonyms)
        ]
        self._key.update(zip(texts, self._keys(texts), strict=True))

    def _known_wordings(self, concepts: pl.DataFrame) -> dict[int, str]:
        """As in extraction, a name outranks a listed form, and that a synonym."""
        rows = concepts.select("id", "terms").explode("terms")
        synonyms = dict(zip(self._keys(rows["terms"].to_list()), rows["id"], strict=True))
        names = dict(zip(self._keys(list(self._names.values())), self._names, strict=True))
        known, forms = synonyms | names, read_short_forms()
        meanings = self._keys([meanings[0] for meanings in forms.values()])
        listed = {
            form: known[meaning]
            for form, meaning in zip(self._keys(list(forms)), meanings, strict=True)
            if meaning in known
        }
        return synonyms | listed | names

    def place(self, entries: list[_Entry], references_are_exact: bool) -> None:
        """Decide for each entry which concept it is."""
        self._learn_keys(entries)
        # Shorter names come first, so that "recurrent X" finds its X.
        for entry in sorted(entries, key=lambda entry: len(entry.name)):
            self._place(entry, references_are_exact)

    def _place(self, entry: _Entry, references_are_exact: bool) -> None:
        references = [concept for concept in entry.in_mesh if self._may_be_disorder(concept)]
        concept = self._known(entry, references if references_are_exact else [])
        if not concept and entry.name.lower() in self._loose:
            self._left_out[entry.id] = entry.parents
            return
        if not concept:
            concept = entry.id
            self._names[concept] = entry.name[0].upper() + entry.name[1:]
            self._parents[concept] = [*entry.parents, *self._broader(entry, references)]
        self._concept[entry.id] = concept
        self._meaning.setdefault(self._key[entry.name], concept)
        self._by_code |= dict.fromkeys(entry.codes, concept)

    def place_findings(self, listed: list[Finding]) -> list[_Entry]:
        self._learn_keys(listed)
        entries = []
        for each in listed:
            parents = [self._meaning[key] for key in self._keys(each.parents)]
            entries.append(_Entry(each.id, each.name, each.synonyms, parents))
            self._place(entries[-1], references_are_exact=False)
        self.claim_synonyms(entries, trusted=True)
        return entries

    def _known(self, entry: _Entry, references: list[str]) -> str | None:
        """The concept that the entry already is, by name, or by a cross-reference that a synonym bears out."""
        named = None if _INITIALS.fullmatch(entry.name) else self._disorder_named(entry.name)
        confirmed = set(references) & set(map(self._disorder_named, entry.synonyms))
        first_word, _, rest = entry.name.partition(" ")
        unqualified = self._disorder_named(rest) if first_word.lower() in self._circumstances else None
        return (
            self._same_as.get(entry.id)
            or named
            or self._by_code.get(entry.id)
            or (references[0] if confirmed and len(references) == 1 else None)
            or unqualified
        )

    def _disorder_named(self, text: str) -> str | None:
        concept = self._meaning.get(self._key[text], "")
        return concept if self._may_be_disorder(concept) else None

    def _may_be_disorder(self, concept: str) -> bool:
        types = self._types.get(concept)
        return concept in self._names and not (types and all(name.startswith(_THINGS) for name in types))

    def _broader(self, entry: _Entry, references: list[str]) -> list[str]:
        """HPO's "Abnormality of the eye" is any fault of it, and MeSH's "Eye Abnormalities" a congenital one."""
        congenital = any(_CONGENITAL in self._types[concept] for concept in references)
        trusted = len(references) == 1 and not (congenital and "bnormal" in entry.name)
        broader = [concept for concept in references if trusted and concept.startswith("D")]
        first_word, _, rest = entry.name.partition(" ")
        if first_word.lower() in self._courses and (unqualified := self._disorder_named(rest)):
            broader.append(unqualified)
        return broader

    def claim_synonyms(self, entries: list[_Entry], trusted: bool = False) -> None:
        """Give each entry those of its wordings that mean nothing else."""
        entries = [entry for entry in entries if entry.id in self._concept]
        wordings = [
            (entry, text) for entry in entries for text in dict.fromkeys([entry.name, *entry.synonyms])
        ]
        keys = [self._key[text] for _, text in wordings]
        claims = {(key, self._concept[entry.id]) for (entry, _), key in zip(wordings, keys, strict=True)}
        claimants = Counter(key for key, _ in claims)
        for (entry, text), key in zip(wordings, keys, strict=True):
            concept = self._concept[entry.id]
            # The synonyms' scopes are lost, so one that two concepts share is too broad for either.
            clear = (
                trusted or text == entry.name or (claimants[key] == 1 and not _UNSAFE_SYNONYM.fullmatch(text))
            )
            if (
                clear
                and text.lower() not in self._loose
                and self._meaning.setdefault(key, concept) == concept
            ):
                self._terms[entry.id].append(text)

    def records(self, entries: list[_Entry]) -> Iterator[ConceptRecord]:
        for entry in entries:
            if not (concept := self._concept.get(entry.id)):
                continue
            codes = [
                code
                for code in (entry.id, *entry.codes)
                if code != concept and not code.startswith("FINDING:")
            ]
            own = concept == entry.id
            parents, types = (self._parents_of(concept), self._types_of(concept)) if own else ([], [])
            yield ConceptRecord(concept, self._names[concept], self._terms[entry.id], parents, types, codes)

    def _parents_of(self, concept: str) -> list[str]:
        above = [kept for parent in self._parents[concept] for kept in self._left_out.get(parent, [parent])]
        parents = {self._concept.get(parent, parent) for parent in above}
        return sorted(parent for parent in parents if parent in self._names and parent != concept)

    def _types_of(self, concept: str) -> list[str]:
        """A new concept lies in the disease branches of its parents."""
        if concept not in self._types:
            self._types[concept] = []  # ends a cycle
            inherited = {name for parent in self._parents_of(concept) for name in self._types_of(parent)}
            self._types[concept] = sorted(name for name in inherited if name.startswith(("C", "F03"))) or [
                _SYMPTOMS
            ]
        return self._types[concept]
