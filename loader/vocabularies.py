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

# The folder in the cache and the edition of each vocabulary that needs no file. A new edition is indexed anew.
_BUILT_IN = {"clinical": ("clinical", "clinical-5"), "mesh": ("mesh-2024", "mesh")}


def load_vocabulary(source: StrPath | None = None, **filters: Any) -> Vocabulary:
    """Read a vocabulary without a database.

    Parameters
    ----------
    source : str or path, optional
        `clinical`, which is the default, `mesh`, or any path that `Workspace.load_ontology` takes.
        The first two are downloaded and indexed once, and then open at once.
    **filters
        `types`, `languages`, `term_sources`, `hierarchy_sources` and `encoding`, as for
        `Workspace.load_ontology`.

    Returns
    -------
    Vocabulary
        For an `Extractor` or a classifier.
    """
    source = "clinical" if source is None else source
    if isinstance(source, str) and source.lower() in _BUILT_IN and not filters:
        return _built_in(source.lower(), settings.cache())
    return Vocabulary(_build(source, **filters))


@cache
def _built_in(name: str, cache_folder: Path) -> Vocabulary:
    folder, edition = _BUILT_IN[name]
    return Vocabulary(cached_index(cache_folder / folder, edition, lambda: _build(name)))


def _build(source: StrPath, **filters: Any) -> Index:
    from medgraph.loader.ontologies.formats import read_ontology

    return Index.build(read_ontology(source, **filters))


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
