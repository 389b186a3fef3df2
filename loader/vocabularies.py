"""A vocabulary straight from its files, for work without a server."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from medgraph import settings
from medgraph._util.files import StrPath, private_folder
from medgraph._util.progress import log
from medgraph.errors import InputError
from medgraph.extract.vocabulary.index import Index, rules_version
from medgraph.extract.vocabulary.vocabulary import Vocabulary


def load_vocabulary(source: StrPath | None = None, **filters: Any) -> Vocabulary:
    """MeSH 2024, or any source and filters that `Workspace.load_ontology` takes."""
    if source is None and not filters:
        return _default(settings.cache())
    from medgraph.loader.ontologies.formats import DEFAULT, read_ontology

    return Vocabulary.from_ontology(read_ontology(source or DEFAULT, **filters))


@cache
def _default(folder: Path) -> Vocabulary:
    def build() -> Index:
        from medgraph.loader.ontologies.mesh import read_default_mesh

        return Index.build(read_default_mesh())

    return Vocabulary(cached_index(folder / "mesh-2024", "mesh", build))


def cached_index(folder: Path, version: str, build: Callable[[], Index]) -> Index:
    """The index kept in a folder, built anew if it is absent, damaged, or of another version."""
    path = folder / f"{version}-{rules_version()}.index"
    try:
        return Index.open(path)
    except InputError:
        log.info("Building the index of terms")
    build().save(private_folder(folder) / path.name)
    index = Index.open(path)
    for other in folder.glob("*.index"):
        if other != path:
            other.unlink(missing_ok=True)
    return index
