"""Finds the concepts in texts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np

from medgraph._util.arrays import fingerprint
from medgraph._util.case_text import CaseText
from medgraph._util.parallel import map_in_threads
from medgraph._util.texts import as_texts, in_batches
from medgraph.errors import InputError
from medgraph.extract.case_reading import read_as_cases
from medgraph.extract.context.reader import ContextReader
from medgraph.extract.context.scopes import apply_rules
from medgraph.extract.flags import FLAGS
from medgraph.extract.matching.finder import ConceptFinder
from medgraph.extract.mentions import Mention, Reading
from medgraph.extract.options import ExtractOptions
from medgraph.extract.text.exports import PlainTexts
from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.text.tokens import tokenise
from medgraph.extract.vocabulary.vocabulary import Vocabulary

T = TypeVar("T")


class Extractor:
    """Finds the concepts in texts, and what each text says of them.

    Parameters
    ----------
    vocabulary : Vocabulary
        The concepts and their terms.
    options : ExtractOptions, optional
        The types and sections to keep, and how terms are matched.
    """

    def __init__(self, vocabulary: Vocabulary, options: ExtractOptions | None = None) -> None:
        self.vocabulary = vocabulary
        self.options = options = options or ExtractOptions()
        plain = Lexicon(vocabulary.language)
        self._finder = ConceptFinder(vocabulary, options, plain)
        self._context = ContextReader(self._finder, plain)
        self._kept_sections = self._choose_sections()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.vocabulary, self.options)

    @property
    def fingerprint(self) -> str:
        """A digest of the terms, rules and options, which changes whenever the mentions might."""
        return fingerprint(self.vocabulary.terms_fingerprint, self._context.fingerprint, asdict(self.options))

    @property
    def sections(self) -> list[str]:
        """The names of the sections that it reads."""
        return [
            name for name, kept in zip(self._context.section_names, self._kept_sections, strict=True) if kept
        ]

    def extract(self, texts: Iterable[str]) -> list[list[Mention]]:
        """Find the mentions in each text.

        Parameters
        ----------
        texts : iterable of str
            A list, an array, or a pandas or Polars column. A missing text counts as empty.

        Returns
        -------
        list of list of dict
            For each text, its mentions in text order, each with its offsets, concept, flags and section.
        """
        parts = self.read_each(as_texts(texts), lambda reading, _: reading.records())
        return [mentions for part in parts for mentions in part]

    def read_each(self, texts: Sequence[str], use: Callable[[Reading, list[str]], T]) -> list[T]:
        """What `use` makes of each batch and its texts. No texts are one empty batch.

        :meta private:
        """

        def work(batch: list[str]) -> T:
            return use(self.read(batch), batch)

        batches = list(in_batches(texts, len)) or [[]]
        # QuickUMLS's databases serve only the thread that opened them.
        return (
            list(map(work, batches)) if self.options.engine == "quickumls" else map_in_threads(work, batches)
        )

    def read(self, texts: Sequence[str]) -> Reading:
        """One batch, as arrays.

        :meta private:
        """
        if any(isinstance(text, CaseText) for text in texts):
            return read_as_cases(self.read, texts)
        plain = PlainTexts(texts)
        tokens = tokenise(plain.texts, self._finder.lexicon)
        matches, passage = self._context.read(tokens, self._finder.find(tokens), self._kept_sections)
        return Reading(
            self.vocabulary,
            plain,
            tokens,
            *self._finder.with_nested(tokens, matches),
            scopes={flag.name: apply_rules(flag.rules, passage) for flag in FLAGS},
            headings=passage.sections.headings,
            section_names=self._context.section_names,
            kept_sections=self._kept_sections,
        )

    def _choose_sections(self) -> np.ndarray:
        names = self._context.section_names
        keep, drop = (
            ["_".join(name.lower().replace("-", " ").split()) for name in given]
            for given in (self.options.keep_sections, self.options.drop_sections)
        )
        if unknown := [name for name in keep + drop if name not in names]:
            raise InputError(f"{unknown[0]!r} is not a section. Choose from: {', '.join(names)}.")
        return np.array([(not keep or name in keep) and name not in drop for name in names])
