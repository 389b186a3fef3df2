"""Finds the terms in a batch of words, with the engine and the options that the user chose."""

import numpy as np

from medgraph._util.arrays import distinct, hash_strings, positions_in
from medgraph.errors import InputError
from medgraph.extract.matching.matcher import Matcher, Matches, with_short_forms
from medgraph.extract.matching.rearrangements import Rearranger
from medgraph.extract.matching.senses import SenseChooser
from medgraph.extract.options import ExtractOptions
from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.text.tokens import Tokens, tokenise
from medgraph.extract.vocabulary.terms import CURATED, TermCompiler, TermTable, resolve_short_forms
from medgraph.extract.vocabulary.vocabulary import Vocabulary


class ConceptFinder:
    def __init__(self, vocabulary: Vocabulary, options: ExtractOptions, plain: Lexicon) -> None:
        """`plain` is a lexicon that corrects no spelling."""
        self.vocabulary, self.options = vocabulary, options
        vocabulary.check_filter(options.types)
        self._allowed = vocabulary.of_types(options.types) if options.types else None
        own_texts = [*vocabulary.curated_texts(), *options.short_forms]
        self._own_words = distinct(tokenise(own_texts, plain).words.spelled)
        builtin = options.engine == "builtin"
        own = [vocabulary.curated_terms] if vocabulary.curated_texts() or not builtin else []
        if options.short_forms:
            own.append(self._own_short_forms(plain))
        self._matcher = Matcher(
            [vocabulary.index.terms, *own] if builtin else own,
            Rearranger(plain.language),
            hash_strings(plain.language.rules["titles"].split()),
            vocabulary.loaded_hierarchy,
            self._allowed,
            vocabulary.silenced,
        )
        self._senses = SenseChooser(vocabulary, own, plain)
        self.lexicon = Lexicon(
            vocabulary.language, vocabulary.index.dictionary, self._correct if options.spelling else None
        )
        self._quickumls = None
        if options.engine == "quickumls":
            from medgraph.extract.matching.quickumls import QuickUmls

            self._quickumls = QuickUmls(vocabulary, options)

    def find(self, tokens: Tokens) -> Matches:
        """The tokens must come from `lexicon`."""
        matches = self._matcher.outermost(tokens)
        if self._quickumls:
            return self._quickumls.match(tokens, matches, self._allowed).only(self._allowed)
        return with_short_forms(tokens, self._senses.apply(tokens, matches)).only(self._allowed)

    def with_nested(self, tokens: Tokens, matches: Matches) -> Matches:
        """The matches and, if the options ask for them, the terms inside them."""
        if not self.options.nested:
            return matches
        return matches.merged(self._matcher.inside(tokens, matches.spans).only(self._allowed))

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
