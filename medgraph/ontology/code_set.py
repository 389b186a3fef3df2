"""The codes that labels are drawn from, such as ICD-10-CM, with their names and their hierarchy."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

_ICD_CODE = re.compile(r"[A-Z\d]\d[A-Z\d]{1,2}\.?[A-Z\d]{1,4}", re.IGNORECASE)


@dataclass(frozen=True)
class CodeSet:
    """A set of codes. All its lists run in the order of `ids`, and a code's index is its place there.

    Parameters
    ----------
    name : str
        Such as "ICD-10-CM 2026".
    ids : list of str
        Each code as its publisher spells it: ICD's with their dots.
    names : list of str
        Each code's title.
    terms : list of list of str
        Each code's further names: inclusion terms and synonyms.
    parents : list of list of int
        The indexes of the codes directly above each code.
    levels : list of int, optional
        ICD's three-character categories are level 1, its blocks 0 and its chapters -1.
        By default, codes without a parent are level 1, and the others count the fewest steps down from one.
    credit : str, optional
        Whose work the codes are.
    """

    name: str
    ids: list[str] = field(repr=False)
    names: list[str] = field(repr=False)
    terms: list[list[str]] = field(repr=False)
    parents: list[list[int]] = field(repr=False)
    levels: list[int] = field(repr=False, default_factory=list)
    credit: str = field(repr=False, default="")

    def __post_init__(self) -> None:
        if not self.levels:
            object.__setattr__(self, "levels", _levels_from_top(self.parents))

    def __len__(self) -> int:
        return len(self.ids)

    def find(self, label: object) -> int | None:
        """Look a label up, with or without its dots and in any letter case.

        A dot must stand in its right place, and leading zeros count: in ICD-9-CM, 038.9 is
        septicemia, 389 is hearing loss, and 38.9 is a procedure.

        Parameters
        ----------
        label : str or int
            A code as someone typed it.

        Returns
        -------
        int or None
            The code's index, or None if the set lacks it.
        """
        typed = str(label).strip()
        if typed in self._by_id:
            return self._by_id[typed]
        folded = typed.casefold().removesuffix(".")
        return self._by_other_spelling.get(folded if self._has_dots else folded.replace(".", ""))

    def roll_up(self, index: int, level: int) -> list[int]:
        """Cut a code to a level of the hierarchy.

        Parameters
        ----------
        index : int
            The code.
        level : int
            See `levels`.

        Returns
        -------
        list of int
            Its ancestors at that level, or the code itself if it lies no deeper.
            In a tree such as ICD there is one. In MeSH a code may lie on several branches.
        """
        reached, seen = [index], {index}
        for code in reached:
            if self.levels[code] > level:
                unseen = [parent for parent in self.parents[code] if parent not in seen]
                reached.extend(unseen)
                seen.update(unseen)
        return sorted(code for code in reached if self.levels[code] <= level)

    def rolled_up_labels(self, labels: Iterable[str], level: int) -> list[str]:
        """Cut a document's labels to a level of the hierarchy.

        Parameters
        ----------
        labels : iterable of str
            Codes as someone typed them.
        level : int
            See `levels`.

        Returns
        -------
        list of str
            Their ids at that level, each once. A label that the set lacks stays as it is, unless it is
            an ICD code, perhaps of another year, whose first characters tell where it belongs.
        """
        rolled: list[str] = []
        for label in labels:
            index = self.find(label)
            if index is None:
                index = self._by_first_characters(label.strip(), level)
            rolled += [label] if index is None else [self.ids[code] for code in self.roll_up(index, level)]
        return list(dict.fromkeys(rolled))

    def _by_first_characters(self, label: str, level: int) -> int | None:
        if not (self._is_icd and _ICD_CODE.fullmatch(label)):
            return None
        known = (self.find(label[:length]) for length in range(len(label) - 1, 2, -1))
        return next((index for index in known if index is not None and self.levels[index] >= level), None)

    def cut_to(self, level: int) -> Self:
        """Leave out the codes below a level.

        Parameters
        ----------
        level : int
            See `levels`.

        Returns
        -------
        CodeSet
            A smaller set, in which each code has the names of the codes that it stands for among its `terms`.
        """
        kept = [code for code, own in enumerate(self.levels) if own <= level]
        places = {code: place for place, code in enumerate(kept)}
        terms = [dict.fromkeys(self.terms[code]) for code in kept]
        for code, own in enumerate(self.levels):
            if own > level:
                names = (
                    self.terms[code]
                    if self._only_extends_parent(code)
                    else [self.names[code], *self.terms[code]]
                )
                for ancestor in self.roll_up(code, level) if names else ():
                    terms[places[ancestor]].update(dict.fromkeys(names))
        return replace(
            self,
            ids=[self.ids[code] for code in kept],
            names=[self.names[code] for code in kept],
            terms=[list(own) for own in terms],
            parents=[[places[parent] for parent in self.parents[code] if parent in places] for code in kept],
            levels=[self.levels[code] for code in kept],
        )

    def _only_extends_parent(self, code: int) -> bool:
        """As "Concussion, initial encounter" does, which is no further name for a concussion."""
        return any(self.names[code].startswith(f"{self.names[parent]}, ") for parent in self.parents[code])

    def with_synonyms(self, synonyms: Iterable[tuple[str, str]]) -> Self:
        """Add further names.

        Parameters
        ----------
        synonyms : iterable of (str, str)
            Pairs of an id and a text. An id from outside this set adds nothing.

        Returns
        -------
        CodeSet
            A copy with the texts among its `terms`.
        """
        terms = list(self.terms)
        for code, text in synonyms:
            index = self.find(code)
            if index is not None and text != self.names[index] and text not in terms[index]:
                terms[index] = [*terms[index], text]
        return replace(self, terms=terms)

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return {code: index for index, code in enumerate(self.ids)}

    @cached_property
    def _is_icd(self) -> bool:
        return min(self.levels, default=1) < 1  # only ICD has chapters and blocks

    @cached_property
    def _has_dots(self) -> bool:
        return any("." in code for code in self.ids)

    @cached_property
    def _by_other_spelling(self) -> dict[str, int]:
        folded = [code.casefold() for code in self.ids]
        return _unambiguous([code.replace(".", "") for code in folded]) | _unambiguous(folded)


def _unambiguous(spellings: list[str]) -> dict[str, int]:
    uses = Counter(spellings)
    return {spelling: index for index, spelling in enumerate(spellings) if uses[spelling] == 1}


def _levels_from_top(parents: list[list[int]]) -> list[int]:
    children: list[list[int]] = [[] for _ in parents]
    for child, above in enumerate(parents):
        for parent in above:
            children[parent].append(child)
    reached = [code for code, above in enumerate(parents) if not above]
    levels = dict.fromkeys(reached, 1)
    for code in reached:
        for child in children[code]:
            if child not in levels:
                levels[child] = levels[code] + 1
                reached.append(child)
    # Only a cycle with nothing above it, and what hangs from it, is never reached.
    return [levels.get(code, 1) for code in range(len(parents))]
