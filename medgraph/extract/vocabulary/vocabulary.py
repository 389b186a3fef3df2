"""What extraction and training know: a compiled ontology, with the curators' edits laid over it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from medgraph._util.arrays import Arrays, fingerprint
from medgraph.errors import InputError
from medgraph.extract.text.compact import PackedStrings
from medgraph.extract.text.language import Language, phrases, read_rules
from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.vocabulary import terms
from medgraph.extract.vocabulary.index import Index
from medgraph.extract.vocabulary.terms import TermCompiler, TermTable
from medgraph.ontology import semantic_types
from medgraph.ontology.hierarchy import Hierarchy, pair

if TYPE_CHECKING:
    from medgraph.ontology.records import Ontology


@dataclass(frozen=True)
class Overlay:
    """The differences between the database and the compiled index, as sorted rows."""

    concepts: Sequence[Sequence[Any]] = field(default_factory=list)  # id, name, terms, types
    synonyms: Sequence[Sequence[str]] = field(default_factory=list)  # text, concept
    blocked: Sequence[str] = field(default_factory=list)
    blocked_branches: Sequence[str] = field(default_factory=list)  # concept ids
    added_links: Sequence[Sequence[str]] = field(default_factory=list)  # child, parent
    removed_links: Sequence[Sequence[str]] = field(default_factory=list)


class Vocabulary:
    """An ontology compiled for matching, with the curators' edits laid over it.

    Get one from `load_vocabulary` or `Workspace.vocabulary`. Its concepts are numbered: those of the index in the
    order of their ids, then the curators' own.

    Parameters
    ----------
    index : Index
        The compiled ontology.
    overlay : Overlay, optional
        The curators' edits.
    """

    def __init__(self, index: Index, overlay: Overlay | None = None) -> None:
        self.index = index
        self.overlay = overlay or Overlay()
        self.language = Language(index.meta["language"])
        self._filters: dict[tuple[str, ...], np.ndarray] = {}
        self._own_numbers = {row[0]: len(index.ids) + at for at, row in enumerate(self.overlay.concepts)}

    @classmethod
    def from_ontology(cls, ontology: "Ontology") -> Self:
        """Compile an ontology.

        :meta private:
        """
        return cls(Index.build(ontology))

    def with_links(self, added: Sequence[Sequence[str]], removed: Sequence[Sequence[str]]) -> Self:
        """A copy with links, each as child and parent ids, added and removed.

        :meta private:
        """
        if not (added or removed):
            return self
        overlay, gone = self.overlay, set(map(tuple, removed))
        kept = [link for link in (*overlay.added_links, *added) if tuple(link) not in gone]
        return type(self)(
            self.index, replace(overlay, added_links=kept, removed_links=[*overlay.removed_links, *removed])
        )

    def __len__(self) -> int:
        return len(self.index.ids) + len(self.overlay.concepts)

    def __repr__(self) -> str:
        return f"Vocabulary({' + '.join(source['name'] for source in self.sources)}, {len(self):,} concepts)"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # it never changes, and scikit-learn copies each parameter for each fold

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_arrays, (self.meta(), self.index.arrays())

    @property
    def sources(self) -> list[dict[str, Any]]:
        """The name, credit and licence mark of each ontology in it."""
        return list(self.index.meta["sources"])

    @cached_property
    def terms_fingerprint(self) -> str:
        """Changes whenever a text could give other mentions."""
        overlay = self.overlay
        return fingerprint(
            self.index.meta["fingerprint"],
            overlay.concepts,
            overlay.synonyms,
            overlay.blocked,
            overlay.blocked_branches,
        )

    def ids(self, concepts: np.ndarray | Sequence[int]) -> list[str]:
        """Give the concepts' ids.

        Parameters
        ----------
        concepts : array-like of int
            Concept numbers.

        Returns
        -------
        list of str
            One id for each.
        """
        return self._column(self.index.ids, 0, concepts)

    def names(self, concepts: np.ndarray | Sequence[int]) -> list[str]:
        """Give the concepts' names.

        Parameters
        ----------
        concepts : array-like of int
            Concept numbers.

        Returns
        -------
        list of str
            One name for each.
        """
        return self._column(self.index.names, 1, concepts)

    def _column(self, loaded: PackedStrings, column: int, concepts: np.ndarray | Sequence[int]) -> list[str]:
        wanted, which = np.unique(np.asarray(concepts, np.intp), return_inverse=True)
        own = wanted[wanted >= len(loaded)] - len(loaded)
        values = loaded.take(wanted[wanted < len(loaded)]) + [self.overlay.concepts[at][column] for at in own]
        return list(np.array(values, object)[which].tolist())

    def numbers(self, ids: Sequence[str]) -> np.ndarray:
        """Give the concepts' numbers.

        Parameters
        ----------
        ids : sequence of str
            Concept ids.

        Returns
        -------
        numpy.ndarray of int
            One number for each, or -1 for an unknown id.
        """
        found = self.index.ids.positions(ids)
        if self._own_numbers:
            for position in np.flatnonzero(found < 0).tolist():
                found[position] = self._own_numbers.get(ids[position], -1)
        return found

    def find(self, references: Sequence[str]) -> list[list[int]]:
        """Look concepts up.

        Parameters
        ----------
        references : sequence of str
            Ids, source codes or terms.

        Returns
        -------
        list of list of int
            For each, the numbers of the concepts that it means, best first.
        """
        by_id = self.numbers([text.strip() for text in references])
        by_id = np.where(by_id >= 0, by_id, self.numbers([text.strip().upper() for text in references]))
        by_code = map(self.index.codes.concepts_with, references)
        lexicon = Lexicon(self.language)
        curated = self.curated_terms.look_up(references, lexicon)
        loaded = self.index.terms.look_up(references, lexicon)
        return [
            [int(number)]
            if number >= 0
            else [found for found in dict.fromkeys([*own, *named, *coded]) if found >= 0]
            for number, own, named, coded in zip(by_id, curated, loaded, by_code, strict=True)
        ]

    def concepts_with_code(self, code: str) -> list[int]:
        """Find the concepts that cross-refer to another vocabulary's code.

        Parameters
        ----------
        code : str
            Such as `ICD10CM:J45` or `UMLS:C0004096`. Without its source, it is any source's code.

        Returns
        -------
        list of int
            Concept numbers, in order.
        """
        return self.index.codes.concepts_with(code)

    def require(self, reference: str) -> int:
        """Look one concept up, and raise `InputError` if there is none.

        Parameters
        ----------
        reference : str
            An id, a source code or a term.

        Returns
        -------
        int
            The number of the best match.
        """
        if not (found := self.find([reference])[0]):
            raise InputError(
                f"No concept has the id, code or name {reference!r}. Try `medgraph ontology search`."
            )
        return found[0]

    def names_containing(self, text: str, limit: int) -> list[int]:
        """Search the concepts' names.

        Parameters
        ----------
        text : str
            Words that a name must all have.
        limit : int
            The most concepts to give.

        Returns
        -------
        list of int
            Concept numbers, shortest name first.
        """
        words = text.lower().split()
        if not words:
            return []
        names = self.index.names
        matching = np.concatenate([names.containing(max(words, key=len)), np.arange(len(names), len(self))])
        found = [
            (len(name), number)
            for number, name in zip(matching.tolist(), self.names(matching), strict=True)
            if all(word in name.lower() for word in words)
        ]
        return [number for _, number in sorted(found)[:limit]]

    def of_types(self, wanted: Iterable[str]) -> np.ndarray:
        """Apply a filter of semantic types.

        Parameters
        ----------
        wanted : iterable of str
            Named sets such as `disease`, UMLS type ids or MeSH branches.

        Returns
        -------
        numpy.ndarray of bool
            For each concept, whether it passes. One without types always does.
        """
        wanted = tuple(wanted)
        if wanted not in self._filters:
            self._filters[wanted] = self._filter(wanted)
        return self._filters[wanted]

    def check_filter(self, wanted: Iterable[str]) -> None:
        """Refuse types that this vocabulary cannot tell.

        :meta private:
        """
        sets = [*self.index.meta["type_sets"], *(row[3] for row in self.overlay.concepts)]
        semantic_types.check_filter(wanted, (name for types in sets for name in types))

    def _filter(self, wanted: Sequence[str]) -> np.ndarray:
        sets = [*self.index.meta["type_sets"], *(row[3] for row in self.overlay.concepts)]
        codes = semantic_types.resolve(wanted, (name for types in sets for name in types))
        passing = np.array([semantic_types.passes(types, codes) for types in sets])
        own = passing[len(self.index.meta["type_sets"]) :]
        return np.concatenate([passing.take(self.index.type_set), own])

    def is_filler(self, concepts: np.ndarray | Sequence[int]) -> np.ndarray:
        """Tell the concepts that say nothing about a patient, such as Patients, History, Time and Review.

        Parameters
        ----------
        concepts : array-like of int
            Concept numbers.

        Returns
        -------
        numpy.ndarray of bool
            One value for each concept. A curator's own concept is never filler.
        """
        return self._filler.take(np.asarray(concepts, np.intp))

    @cached_property
    def _filler(self) -> np.ndarray:
        rules, index = read_rules("filler"), self.index
        codes = frozenset(rules["types"].split())
        abstract = [
            bool(types) and all(semantic_types.passes([name], codes) for name in types)
            for types in index.meta["type_sets"]
        ]
        filler = np.pad(np.array(abstract).take(index.type_set), (0, len(self.overlay.concepts)))
        named = index.terms.look_up(phrases(rules["terms"]), Lexicon(self.language))
        concepts = [[concept for concept in found if concept != terms.BLOCKED] for found in named]
        filler[[found[0] for found in concepts if found]] = True
        return filler

    def types(self, concept: int) -> list[str]:
        """Give a concept's semantic types.

        Parameters
        ----------
        concept : int
            Its number.

        Returns
        -------
        list of str
            UMLS type ids, MeSH branches or a table's own types.
        """
        if concept >= len(self.index.ids):
            return list(self.overlay.concepts[concept - len(self.index.ids)][3])
        return list(self.index.meta["type_sets"][self.index.type_set[concept]])

    @cached_property
    def loaded_hierarchy(self) -> Hierarchy:
        """Without the curators' links. Extraction uses this one, so editing a link never changes a mention."""
        loaded, own = self.index.hierarchy, len(self.overlay.concepts)
        return Hierarchy(np.pad(loaded.offsets, (0, own), "edge"), loaded.targets) if own else loaded

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """The is-a links, with the curators' changes."""
        overlay = self.overlay
        if not (overlay.added_links or overlay.removed_links):
            return self.loaded_hierarchy
        children, parents = self.index.hierarchy.links()
        kept = ~np.isin(pair(children, parents), pair(*self._numbered(overlay.removed_links)))
        added = self._numbered(overlay.added_links)
        return Hierarchy.build(
            len(self), np.append(children[kept], added[0]), np.append(parents[kept], added[1])
        )

    def _numbered(self, links: Sequence[Sequence[str]]) -> np.ndarray:
        ends = self.numbers([end for link in links for end in link]).reshape(-1, 2)
        return np.asarray(ends[(ends >= 0).all(axis=1)].T)

    @cached_property
    def curated_terms(self) -> TermTable:
        """The curators' synonyms, concepts and blocks, compiled.

        :meta private:
        """
        overlay = self.overlay
        own = [(term, row[0]) for row in overlay.concepts for term in (row[1], *row[2])]
        pairs = [*own, *overlay.synonyms]
        concepts = self.numbers([concept for _, concept in pairs])
        texts = [text for (text, _), concept in zip(pairs, concepts, strict=True) if concept >= 0]
        compiler = TermCompiler(Lexicon(self.language), len(texts) + len(overlay.blocked))
        compiler.add(
            texts, concepts[concepts >= 0], np.full(len(texts), terms.CURATED), np.ones(len(texts), bool)
        )
        blocked = np.full(len(overlay.blocked), terms.BLOCKED)
        compiler.add(overlay.blocked, blocked, np.full(len(blocked), terms.CURATED_BLOCK))
        return compiler.table()

    @cached_property
    def silenced(self) -> np.ndarray | None:
        """Which concepts lie in a blocked branch, if there is one."""
        if not self.overlay.blocked_branches:
            return None
        tops, silenced = self.numbers(self.overlay.blocked_branches), np.zeros(len(self), bool)
        silenced[self.loaded_hierarchy.descendants(tops[tops >= 0])[1]] = True
        return silenced

    def curated_texts(self) -> list[str]:
        """Every wording that a curator gave.

        :meta private:
        """
        overlay = self.overlay
        own = [term for row in overlay.concepts for term in (row[1], *row[2])]
        return [*own, *(text for text, _ in overlay.synonyms), *overlay.blocked]

    def meta(self) -> dict[str, Any]:
        """What a model stores beside the index's arrays.

        :meta private:
        """
        return {"index": self.index.meta, "overlay": asdict(self.overlay)}

    @classmethod
    def from_arrays(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        """The reverse of `meta` and the index's `arrays`.

        :meta private:
        """
        return cls(Index.from_arrays(meta["index"], arrays), Overlay(**meta["overlay"]))
