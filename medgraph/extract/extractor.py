"""Finds the concepts in texts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, TypeVar

import numpy as np

from medgraph._util.arrays import distinct, fingerprint, positions_in
from medgraph._util.parallel import map_in_threads
from medgraph._util.texts import as_texts, in_batches
from medgraph.errors import InputError
from medgraph.extract.context.cues import ContextRules
from medgraph.extract.context.sections import SectionRules
from medgraph.extract.matching.matcher import Matches, match_terms, with_short_forms
from medgraph.extract.matching.rearrangements import rearrangements
from medgraph.extract.mentions import Mention, Reading
from medgraph.extract.options import ExtractOptions
from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.text.tokens import Tokens, tokenise
from medgraph.extract.vocabulary.index import resolve_short_forms
from medgraph.extract.vocabulary.terms import CURATED, TermCompiler, TermTable
from medgraph.extract.vocabulary.vocabulary import Vocabulary

T = TypeVar("T")


class Extractor:
    def __init__(self, vocabulary: Vocabulary, options: ExtractOptions | None = None) -> None:
        self.vocabulary = vocabulary
        self.options = options = options or ExtractOptions()
        self._plain = plain = Lexicon(vocabulary.language)
        self._context = ContextRules(plain)
        self._sections = SectionRules(plain)
        self._kept_sections = self._choose_sections()
        self._allowed = vocabulary.of_types(options.types) if options.types else None
        own_texts = [*vocabulary.curated_texts(), *options.short_forms]
        self._own_words = distinct(tokenise(own_texts, plain).words.spelled)
        self._short_forms = [self._own_short_forms(plain)] if options.short_forms else []
        curated = [vocabulary.curated_terms] if vocabulary.curated_texts() else []
        self._tables = [vocabulary.index.terms, *curated, *self._short_forms]
        self._lexicon = Lexicon(
            vocabulary.language, vocabulary.index.dictionary, self._correct if options.spelling else None
        )
        self._quickumls = None
        if options.engine == "quickumls":
            from medgraph.extract.matching.quickumls import QuickUmls

            self._quickumls = QuickUmls(vocabulary, options)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.vocabulary, self.options)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.vocabulary.terms_fingerprint, asdict(self.options))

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
        return list(map(work, batches)) if self._quickumls else map_in_threads(work, batches)

    def read(self, texts: Sequence[str]) -> Reading:
        """One batch, as arrays."""
        tokens = tokenise(texts, self._lexicon)
        matches = self._match(tokens)
        headings = self._sections.apply(tokens, matches.spans)
        if not self._kept_sections.all():
            under = np.searchsorted(headings.first, matches.spans.first, "right") - 1
            matches = matches.take(np.flatnonzero(self._kept_sections[headings.value[under]]))
        context = self._context.apply(tokens, matches.spans)
        names = self._sections.names
        return Reading(self.vocabulary, tokens, *matches, context, headings, names, self._kept_sections)

    def _match(self, tokens: Tokens) -> Matches:
        vocabulary, allowed = self.vocabulary, self._allowed
        match = partial(match_terms, tokens, rearrangements(tokens, self._plain), vocabulary.loaded_hierarchy)
        if self._quickumls:
            curated = match([vocabulary.curated_terms, *self._short_forms])
            return self._quickumls.match(tokens, curated, allowed).only(allowed)
        matches = match(self._tables, allowed, vocabulary.silenced)
        return with_short_forms(tokens, matches).only(allowed)

    def _correct(self, words: list[str], hashes: np.ndarray, doubtful: np.ndarray) -> dict[int, str]:
        doubtful = doubtful & (positions_in(self._own_words, hashes) < 0)
        return self.vocabulary.index.speller.correct(words, hashes, doubtful, self.vocabulary.language)

    def _choose_sections(self) -> np.ndarray:
        names = self._sections.names
        keep, drop = (
            ["_".join(name.lower().replace("-", " ").split()) for name in given]
            for given in (self.options.keep_sections, self.options.drop_sections)
        )
        if unknown := [name for name in keep + drop if name not in names]:
            raise InputError(f"{unknown[0]!r} is not a section. Choose from: {', '.join(names)}.")
        return np.array([(not keep or name in keep) and name not in drop for name in names])

    def _own_short_forms(self, lexicon: Lexicon) -> TermTable:
        forms = self.options.short_forms
        texts, concepts, _ = resolve_short_forms(forms, self.vocabulary.find)
        if lost := [form for form in forms if form not in texts]:
            raise InputError(
                f"The vocabulary has no term for the meaning of the short form {lost[0]!r}. "
                "Find one with `medgraph ontology search`."
            )
        compiler = TermCompiler(lexicon, len(texts))
        compiler.add(texts, concepts, np.full(len(texts), CURATED))
        return compiler.table()
