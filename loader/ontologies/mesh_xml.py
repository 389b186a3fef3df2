"""NLM's MeSH XML: descriptor and supplementary record files, plain or gzipped."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
from lxml import etree

from medgraph.errors import InputError
from medgraph.loader.ontologies.mesh import mesh_ontology
from medgraph.loader.streams import open_bytes
from medgraph.ontology.records import TEXTS, Ontology, Source

_SOURCE = Source("MeSH XML", "Medical Subject Headings, courtesy of the U.S. National Library of Medicine")
_SCHEMA = pl.Schema({"id": pl.String(), "name": pl.String(), "terms": TEXTS, "places": TEXTS})
# For each kind of record: its id, its name, and its tree numbers or the descriptors that it maps to.
_PATHS = {
    "DescriptorRecord": ("DescriptorUI", "DescriptorName/String", "TreeNumberList/TreeNumber"),
    "SupplementalRecord": (
        "SupplementalRecordUI",
        "SupplementalRecordName/String",
        "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI",
    ),
}
_Record = tuple[str, str, list[str], list[str]]


def read_mesh_xml(paths: Sequence[Path]) -> Ontology:
    records: dict[str, list[_Record]] = {kind: [] for kind in _PATHS}
    for path in paths:
        for kind, record in _records(path):
            records[kind].append(record)
    descriptors, supplements = (pl.DataFrame(rows, _SCHEMA, orient="row") for rows in records.values())
    return mesh_ontology(_SOURCE, descriptors, supplements)


def _records(path: Path) -> Iterator[tuple[str, _Record]]:
    with open_bytes(path) as stream:
        if b"<html" in stream.read(1000).lower():
            raise InputError(
                f"{path}, line 1: it is a web page, not MeSH. Check the year and download it again."
            )
        stream.seek(0)
        parser = etree.iterparse(stream, tag=tuple(_PATHS), resolve_entities=False, no_network=True)
        try:
            for _, element in parser:
                ids, names, places, terms = (
                    [" ".join((found.text or "").split()) for found in element.iterfind(where)]
                    for where in (*_PATHS[element.tag], "ConceptList/Concept/TermList/Term/String")
                )
                if not (ids and names):
                    raise InputError(f"{path}, line {element.sourceline}: this record has no id or no name.")
                yield element.tag, (ids[0], names[0], terms, [place.lstrip("*") for place in places])
                element.clear()
        except etree.XMLSyntaxError as error:
            raise InputError(
                f"{path}, line {error.lineno}: the XML is wrong or cut off ({error.msg})."
            ) from None
    if parser.root.tag not in (
        "DescriptorRecordSet",
        "SupplementalRecordSet",
        "QualifierRecordSet",
        "PharmacologicalActionSet",
    ):
        raise InputError(f"{path}, line 1: it is XML, but not MeSH. Give desc20xx.xml and supp20xx.xml.")
