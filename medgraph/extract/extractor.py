"""Finds the concepts in texts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np

from medgraph._util.arrays import fingerprint
from medgraph._util.parallel import map_in_threads
from medgraph._util.texts import as_texts, in_batches
from medgraph.errors import InputError
from medgraph.extract.context.cues import CueFinder
from medgraph.extract.context.scopes import Passage, apply_rules
from medgraph.extract.context.sections import SectionRules
from medgraph.extract.flags import FLAGS
from medgraph.extract.matching.finder import ConceptFinder
from medgraph.extract.mentions import Mention, Reading
from medgraph.extract.options import ExtractOptions
from medgraph.extract.text.language import read_rules
from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.text.tokens import tokenise
from medgraph.extract.vocabulary.vocabulary import Vocabulary

T = TypeVar("T")


class Extractor:
    def __init__(self, vocabulary: Vocabulary, options: ExtractOptions | None = None) -> None:
        self.vocabulary = vocabulary
        self.options = options = options or ExtractOptions()
        plain = Lexicon(vocabulary.language)
        self._context_rules = rules = read_rules("context")
        self._cues = CueFinder(rules["cues"], plain)
        self._sections = SectionRules(rules, plain)
        self._kept_sections = self._choose_sections()
        self._finder = ConceptFinder(vocabulary, options, plain)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.vocabulary, self.options)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.vocabulary.terms_fingerprint, self._context_rules, asdict(self.options))

    def extract(self, texts: Iterable[str]) -> list[list[Mention]]:
        """The mentions of each text, in text order."""
        parts = self.read_each(as_texts(texts), lambda reading, _: reading.records())
        return [mentions for part in parts for mentions in part]

    def read_each(self, texts: Sequence[str], use: Callable[[Reading, list[str]], T]) -> list[T]:
        """What `use` makes of each batch and its texts. No texts are one empty batch."""

        def work(batch: list[str]) -> T:
            return use(self.read(batch), batch)

        batches = list(in_batches(texts, len)) or [[]]
        # QuickUMLS's databases serve only the thread that opened them.
        return (
            list(map(work, batches)) if self.options.engine == "quickumls" else map_in_threads(work, batches)
        )

    def read(self, texts: Sequence[str]) -> Reading:
        """One batch, as arrays."""
        tokens = tokenise(texts, self._finder.lexicon)
        matches = self._finder.find(tokens)
        headings = self._sections.apply(tokens, matches.spans)
        if not self._kept_sections.all():
            under = np.searchsorted(headings.first, matches.spans.first, "right") - 1
            matches = matches.take(np.flatnonzero(self._kept_sections[headings.value[under]]))
        names = self._sections.names
        passage = Passage(tokens, matches.spans, self._cues, headings, names)
        scopes = {flag.name: apply_rules(flag.rules, passage) for flag in FLAGS}
        return Reading(self.vocabulary, tokens, *matches, scopes, headings, names, self._kept_sections)

    def _choose_sections(self) -> np.ndarray:
        names = self._sections.names
        keep, drop = (
            ["_".join(name.lower().replace("-", " ").split()) for name in given]
            for given in (self.options.keep_sections, self.options.drop_sections)
        )
        if unknown := [name for name in keep + drop if name not in names]:
            raise InputError(f"{unknown[0]!r} is not a section. Choose from: {', '.join(names)}.")
        return np.array([(not keep or name in keep) and name not in drop for name in names])
