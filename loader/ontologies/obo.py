"""OBO ontologies such as HPO, the Disease Ontology and Mondo.

Real releases break the grammar in clauses that are of no use here, such as dates and definitions.
So only the clauses that are used are parsed.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from medgraph.errors import InputError
from medgraph.loader.streams import read_lines
from medgraph.ontology.records import ConceptRecord, Ontology, Source

_STANZA = re.compile(r"\[(\w+)\]\s*(?:!.*)?")
_CLAUSE = re.compile(r"([^\s:]+):\s*(.*)")
_COMMENT = re.compile(r"(?:^|\s)!(?:\s.*)?$")
_MODIFIERS = re.compile(r"\s\{[^{}=]+=.*\}\s*$")
_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')
_ESCAPE = re.compile(r"\\(.)")
_WHITE_SPACE_ESCAPES = "ntW"


class _Stanza(NamedTuple):
    kind: str  # empty for the header
    line: int
    clauses: dict[str, list[str]]

    def values(self, tag: str) -> list[str]:
        return [_plain(_MODIFIERS.sub("", _COMMENT.sub("", value))) for value in self.clauses.get(tag, ())]

    def ids(self, tag: str) -> list[str]:
        """Without the description that may follow an id."""
        return [value.partition(' "')[0] for value in self.values(tag) if value]


def read_obo(path: Path) -> Ontology:
    header, *stanzas = _stanzas(path)
    if stanzas and stanzas[-1].kind == "Term" and not {"name", "is_obsolete"} & stanzas[-1].clauses.keys():
        raise InputError(f"{path}, line {stanzas[-1].line}: the file is cut off inside this term.")
    terms = _by_id(path, [stanza for stanza in stanzas if stanza.kind == "Term"])
    obsolete = {term for term, stanza in terms.items() if "true" in stanza.values("is_obsolete")}
    former = defaultdict(list)
    for term in obsolete:
        for successor in terms[term].ids("replaced_by"):
            former[successor].append(term)
    taken = {
        wording.casefold()
        for term, stanza in terms.items()
        if term not in obsolete
        for wording in (*stanza.values("name"), *_exact_synonyms(stanza))
    }
    records = [
        ConceptRecord(
            term,
            names[0],
            [*_exact_synonyms(stanza), *_near_synonyms(stanza, taken)],
            stanza.ids("is_a"),
            codes=[*stanza.ids("alt_id"), *stanza.ids("xref"), *stanza.ids("xref_analog"), *former[term]],
        )
        for term, stanza in terms.items()
        if term not in obsolete and (names := stanza.values("name")) and names[0]
    ]
    name = next(iter(header.values("ontology")), path.name.split(".")[0])
    return Ontology.from_records(Source(name, " ".join([name, *header.values("data-version")[:1]])), records)


def _stanzas(path: Path) -> Iterator[_Stanza]:
    stanza = _Stanza("", 1, defaultdict(list))
    for number, line in enumerate(map(str.strip, read_lines(path)), 1):
        if not line or line.startswith("!"):
            continue
        if opening := _STANZA.fullmatch(line):
            yield stanza
            stanza = _Stanza(opening[1], number, defaultdict(list))
        elif (clause := _CLAUSE.fullmatch(line)) and _is_whole(*clause.groups()):
            stanza.clauses[clause[1]].append(clause[2])
        else:
            raise InputError(f"{path}, line {number}: the OBO is wrong or cut off. Download it again.")
    yield stanza


def _is_whole(tag: str, value: str) -> bool:
    quoted = tag in ("def", "synonym", "exact_synonym") and value.startswith('"')
    return not quoted or bool(_SYNONYM.match(value))


def _by_id(path: Path, stanzas: list[_Stanza]) -> dict[str, _Stanza]:
    """The format lets several stanzas describe one term."""
    terms: dict[str, _Stanza] = {}
    for stanza in stanzas:
        if len(ids := stanza.ids("id")) != 1:
            raise InputError(f"{path}, line {stanza.line}: a term needs exactly one id.")
        if (first := terms.setdefault(ids[0], stanza)) is not stanza:
            for tag, values in stanza.clauses.items():
                first.clauses[tag] += values
    return terms


def _exact_synonyms(stanza: _Stanza) -> list[str]:
    return [
        _plain(synonym[1])
        for tag in ("synonym", "exact_synonym")
        for synonym in map(_SYNONYM.match, stanza.clauses.get(tag, ()))
        if synonym and (tag == "exact_synonym" or synonym[2] == "EXACT")
    ]


def _near_synonyms(stanza: _Stanza, taken: set[str]) -> list[str]:
    """Narrow and related phrases that are no other concept's own. A broad synonym or a single word says too little."""
    scoped = filter(None, map(_SYNONYM.match, stanza.clauses.get("synonym", ())))
    near = [_plain(synonym[1]) for synonym in scoped if synonym[2] in ("NARROW", "RELATED")]
    return [wording for wording in near if " " in wording and wording.casefold() not in taken]


def _plain(value: str) -> str:
    unescaped = _ESCAPE.sub(lambda escape: " " if escape[1] in _WHITE_SPACE_ESCAPES else escape[1], value)
    return " ".join(unescaped.split())
