"""The default vocabulary: MeSH, with HPO's findings, Mondo's diseases and the FDA's drug names under its hierarchy.

MeSH's concepts keep their ids, names and parents, and no term that MeSH knows changes its meaning.
"""

import polars as pl

from medgraph import settings
from medgraph._util.files import private_folder, write_private
from medgraph.loader.ontologies.clinical_disorders import disorders
from medgraph.loader.ontologies.clinical_drugs import drugs
from medgraph.loader.ontologies.mesh import SOURCE as MESH
from medgraph.loader.ontologies.mesh import read_default_mesh
from medgraph.ontology.records import Ontology, Source

SOURCE = Source(
    "Clinical vocabulary",
    f"Derived from {MESH.credit}; from the Human Phenotype Ontology (https://hpo.jax.org), the Mondo Disease "
    "Ontology (CC BY 4.0) and the Disease Ontology (CC0), in the versions of INDRA 1.24.0; and from the "
    "U.S. Food and Drug Administration's substance names (UNII). It is a release of none of them",
)


def read_clinical() -> Ontology:
    mesh = read_default_mesh()
    findings = disorders(mesh)
    parts = {**findings, "FDA UNII": drugs(mesh, list(findings.values()))}
    _record_sources(parts)
    # Where rows share an id, the name of the lowest rank wins, which is MeSH's.
    tables = [part.concepts.with_columns(rank=rank) for rank, part in enumerate([mesh, *parts.values()])]
    links = pl.concat([part.links for part in (mesh, *parts.values())])
    return Ontology.from_tables(SOURCE, pl.concat(tables), links)


def _record_sources(parts: dict[str, Ontology]) -> None:
    """Write down where each term that is not MeSH's came from."""
    rows = [
        part.concepts.explode("terms").select("id", term="terms", source=pl.lit(name))
        for name, part in parts.items()
    ]
    table = pl.concat(rows).write_csv(separator="\t")
    write_private(private_folder(settings.cache() / "clinical") / "term_sources.tsv", table.encode())
