"""OBO ontologies such as HPO, the Disease Ontology and Mondo."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import fastobo

from medgraph.errors import InputError
from medgraph.loader.streams import open_text
from medgraph.ontology.records import ConceptRecord, Ontology, Source


def read_obo(path: Path) -> Ontology:
    with open_text(path) as stream:
        text = stream.read().replace("\r\n", "\n")
    try:
        # A file that is cut off in mid-line fails here, as its last line has no end.
        document = fastobo.loads(text if text.endswith("\n") else text + "\n", ordered=True, threads=1)
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: the OBO is wrong or cut off.") from None
    header = {clause.raw_tag(): clause.raw_value() for clause in document.header}
    terms = {
        str(frame.id): _clauses(frame) for frame in document if isinstance(frame, fastobo.term.TermFrame)
    }
    obsolete = {
        term for term, clauses in terms.items() if any(clause.obsolete for clause in clauses["is_obsolete"])
    }
    former = defaultdict(list)
    for term in obsolete:
        for clause in terms[term]["replaced_by"]:
            former[str(clause.term)].append(term)
    records = []
    for term, clauses in terms.items():
        if term in obsolete:
            continue
        if not clauses["name"]:
            if term == next(reversed(terms)):
                raise InputError(
                    f"{path}, line {text.rstrip().count(chr(10)) + 1}: the file is cut off inside {term}."
                )
            continue
        # A broad, narrow or related synonym names something else.
        synonyms = [clause.synonym.desc for clause in clauses["synonym"] if clause.synonym.scope == "EXACT"]
        codes = [
            *(str(clause.alt_id) for clause in clauses["alt_id"]),
            *(str(clause.xref.id) for clause in clauses["xref"]),
        ]
        name, *others = (" ".join(wording.split()) for wording in (clauses["name"][0].name, *synonyms))
        parents = [str(clause.term) for clause in clauses["is_a"]]
        records.append(ConceptRecord(term, name, others, parents, codes=codes + former[term]))
    name = header.get("ontology", path.name.split(".")[0])
    return Ontology.from_records(Source(name, f"{name} {header.get('data-version', '')}".strip()), records)


def _clauses(frame: Any) -> dict[str, list[Any]]:
    clauses = defaultdict(list)
    for clause in frame:
        clauses[clause.raw_tag()].append(clause)
    return clauses
