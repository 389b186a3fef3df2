"""Finds the terms in a batch of words, with the engine and the options that the user chose."""

from functools import partial

import numpy as np

from medgraph._util.arrays import distinct, positions_in
from medgraph.errors import InputError
from medgraph.extract.matching.matcher import Matches, match_terms, with_short_forms
from medgraph.extract.matching.rearrangements import Rearranger
from medgraph.extract.options import ExtractOptions
from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.text.tokens import Tokens, tokenise
from medgraph.extract.vocabulary.index import resolve_short_forms
from medgraph.extract.vocabulary.terms import CURATED, TermCompiler, TermTable
from medgraph.extract.vocabulary.vocabulary import Vocabulary


class ConceptFinder:
    def __init__(self, vocabulary: Vocabulary, options: ExtractOptions, plain: Lexicon) -> None:
        """`plain` is a lexicon that corrects no spelling."""
        self.vocabulary, self.options = vocabulary, options
        self._rearranger = Rearranger(plain)
        self._allowed = vocabulary.of_types(options.types) if options.types else None
        own_texts = [*vocabulary.curated_texts(), *options.short_forms]
        self._own_words = distinct(tokenise(own_texts, plain).words.spelled)
        self._short_forms = [self._own_short_forms(plain)] if options.short_forms else []
        curated = [vocabulary.curated_terms] if vocabulary.curated_texts() else []
        self._tables = [vocabulary.index.terms, *curated, *self._short_forms]
        self.lexicon = Lexicon(
            vocabulary.language, vocabulary.index.dictionary, self._correct if options.spelling else None
        )
        self._quickumls = None
        if options.engine == "quickumls":
            from medgraph.extract.matching.quickumls import QuickUmls

            self._quickumls = QuickUmls(vocabulary, options)

    def find(self, tokens: Tokens) -> Matches:
        """The tokens must come from `lexicon`."""
        vocabulary, allowed = self.vocabulary, self._allowed
        match = partial(match_terms, tokens, self._rearranger.apply(tokens), vocabulary.loaded_hierarchy)
        if self._quickumls:
            curated = match([vocabulary.curated_terms, *self._short_forms])
            return self._quickumls.match(tokens, curated, allowed).only(allowed)
        matches = match(self._tables, allowed, vocabulary.silenced)
        return with_short_forms(tokens, matches).only(allowed)

    def _correct(self, words: list[str], hashes: np.ndarray, doubtful: np.ndarray) -> dict[int, str]:
        doubtful = doubtful & (positions_in(self._own_words, hashes) < 0)
        return self.vocabulary.index.speller.correct(words, hashes, doubtful, self.vocabulary.language)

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
