"""Recognises an ontology's format from its files."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from medgraph._util.files import StrPath
from medgraph.errors import InputError
from medgraph.loader.ontologies.clinical import read_clinical
from medgraph.loader.ontologies.mesh import read_default_mesh
from medgraph.loader.ontologies.rrf import RrfFilters, read_rrf, read_zipped_rrf, release_files
from medgraph.loader.streams import existing, suffix_of
from medgraph.ontology import semantic_types
from medgraph.ontology.records import Ontology

DEFAULT = "clinical"
_MESH_FILE = re.compile(r"(desc|supp)\d{4}(\.gz)?", re.IGNORECASE)  # as NLM names them, without .xml
_BUILT_IN = {"clinical": read_clinical, "mesh": read_default_mesh}


def read_ontology(
    source: StrPath = DEFAULT,
    *,
    types: Sequence[str] = (),
    languages: Sequence[str] = (),
    term_sources: Sequence[str] = (),
    hierarchy_sources: Sequence[str] = (),
    encoding: str = "utf-8",
) -> Ontology:
    """`clinical`, `mesh`, a UMLS or MedGen folder, MeSH XML, an OBO file or a table of terms, checked whole."""
    filters = RrfFilters(languages, term_sources, hierarchy_sources)
    path = None if isinstance(source, str) and source.lower() in _BUILT_IN else existing(source)
    if path and path.suffix.lower() == ".zip" and path.is_file():
        ontology = read_zipped_rrf(path, filters)
    elif path and (release := _release_folder(path)):
        ontology = read_rrf(release, filters)
    elif languages or term_sources or hierarchy_sources:
        raise InputError(
            "Filters by language and source apply only to UMLS and MedGen releases. Leave them out."
        )
    else:
        ontology = _read_files(path, encoding) if path else _BUILT_IN[str(source).lower()]()
    return _of_types(ontology, types) if types else ontology


def _release_folder(path: Path) -> Path | None:
    if path.is_file():
        return path.parent if any(path in parts for parts in release_files(path.parent).values()) else None
    return next(
        (folder for folder in (path, path / "META") if folder.is_dir() and release_files(folder)), None
    )


def _read_files(path: Path, encoding: str) -> Ontology:
    files = (
        [file for file in sorted(path.iterdir()) if not file.name.startswith(".")]
        if path.is_dir()
        else [path]
    )
    if xml := [file for file in files if suffix_of(file) == ".xml" or _MESH_FILE.fullmatch(file.name)]:
        from medgraph.loader.ontologies.mesh_xml import read_mesh_xml

        return read_mesh_xml(xml)
    if len(obo := [file for file in files if suffix_of(file) == ".obo"]) == 1:
        from medgraph.loader.ontologies.obo import read_obo

        return read_obo(obo[0])
    if path.is_dir():
        raise InputError(
            f"{path} holds no UMLS or MedGen release, no MeSH XML, and not exactly one OBO file. "
            "Name the file itself; load a second one with --add."
        )
    from medgraph.loader.ontologies.term_table import read_term_table

    return read_term_table(path, encoding)


def _of_types(ontology: Ontology, wanted: Sequence[str]) -> Ontology:
    kinds = ontology.concepts["types"].list.join("\x1f")
    sets: dict[str, list[str]] = {kind: kind.split("\x1f") if kind else [] for kind in kinds.unique()}
    known = {name for names in sets.values() for name in names}
    semantic_types.check_filter(wanted, known)
    codes = semantic_types.resolve(wanted, known)
    kept = ontology.concepts.filter(
        kinds.is_in([kind for kind, names in sets.items() if semantic_types.passes(names, codes)])
    )
    if kept.is_empty():
        raise InputError(f"No concept of {ontology.source.name} has the types {', '.join(wanted)}.")
    ids = kept["id"].implode()
    return replace(
        ontology,
        concepts=kept,
        links=ontology.links.filter(pl.col("child").is_in(ids), pl.col("parent").is_in(ids)),
    )
