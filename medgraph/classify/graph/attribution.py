"""Tracing a feature's share of a score back to the mentions and words of one document that make up the feature."""

from functools import cached_property

import numpy as np

from medgraph.classify.core.corpus import Corpus, word_assertions
from medgraph.classify.core.features import FEATURE_KINDS, Counting, MentionFeatures
from medgraph.classify.core.passages import is_content_word, passage_of_words, stem_keys, word_keys
from medgraph.classify.core.scorer import Shares
from medgraph.classify.core.words import Occurrences, word_occurrences
from medgraph.classify.graph.evidence.triggers import TRIGGER_KINDS, trigger_keys
from medgraph.extract.mentions import Reading
from medgraph.graphs.matrices import Columns


class Attribution:
    """Collects shares. Each `values` has a row for each key, and a column for each class that is explained."""

    def __init__(
        self, corpus: Corpus, reading: Reading, counting: Counting, anchors: np.ndarray, width: int
    ) -> None:
        self._corpus, self._reading, self._counting, self._anchors = corpus, reading, counting, anchors
        self._assertions = word_assertions(reading, counting.tells_flags_apart)
        self._mention_features: dict[str, MentionFeatures] = {}
        self.shares = Shares(np.zeros(width))

    def add_features(self, kind: str, columns: Columns, values: np.ndarray) -> None:
        self._add(kind, columns.positions(self._keys(kind)), values)

    def add_triggers(self, columns: Columns, values: np.ndarray) -> None:
        for kind in TRIGGER_KINDS:
            self._add(kind, columns.positions(trigger_keys(kind, self._keys(kind))), values)

    def add_name(self, passage: int, keys: np.ndarray, weights: np.ndarray, values: np.ndarray) -> None:
        """One match of a name, whose `keys` have these `weights` in it. `values` has one number for each class."""
        reading, weight_of = self._reading, dict(zip(keys.tolist(), weights.tolist(), strict=True))
        inside = self._passage_of_words == passage
        mentions = np.flatnonzero(inside[reading.mentions.first])
        rows, through, _ = reading.vocabulary.hierarchy.ancestors(reading.mentions.value[mentions])
        of_mentions = np.array([weight_of.get(key, 0) for key in through.tolist()])
        words = np.flatnonzero(inside & is_content_word(reading.tokens))
        of_words = np.array(
            [sum(weight_of.get(key, 0) for key in both) for both in self._word_keys[words].tolist()]
        )
        total = of_mentions.sum() + of_words.sum()
        named = np.flatnonzero(of_mentions)
        self.shares.mentions.append(
            (mentions[rows[named]], through[named], np.outer(of_mentions[named] / total, values))
        )
        self.shares.words.append((words, np.outer(of_words / total, values)))

    def _add(self, kind: str, rows: np.ndarray, values: np.ndarray) -> None:
        """A feature's share is split among the mentions or words that made up its count."""
        found = np.flatnonzero(rows >= 0)
        of_concepts = FEATURE_KINDS[kind].of_concepts
        amounts = self._of_mentions(kind).amount[found] if of_concepts else np.ones(len(found))
        fractions = amounts / np.bincount(rows[found], amounts)[rows[found]]
        parts = fractions[:, None] * values[rows[found]]
        if not of_concepts:
            self.shares.words.append((self._occurrences[kind][0][found], parts))
            return
        mentions, through = self._of_mentions(kind).mention[found], self._of_mentions(kind).through[found]
        if FEATURE_KINDS[kind].through_anchor:
            through = self._nearest_anchors(through)
        self.shares.mentions.append((mentions, through, parts))

    def _keys(self, kind: str) -> np.ndarray:
        return self._of_mentions(kind).key if FEATURE_KINDS[kind].of_concepts else self._occurrences[kind][1]

    def _of_mentions(self, kind: str) -> MentionFeatures:
        if kind not in self._mention_features:
            self._mention_features[kind] = self._counting.mention_features(self._corpus, self._reading, kind)
        return self._mention_features[kind]

    @cached_property
    def _occurrences(self) -> dict[str, Occurrences]:
        return word_occurrences(self._reading, self._assertions)

    @cached_property
    def _passage_of_words(self) -> np.ndarray:
        return np.where(self._reading.kept_words(), passage_of_words(self._reading, self._assertions)[1], -1)

    @cached_property
    def _word_keys(self) -> np.ndarray:
        return np.stack([word_keys(self._reading.tokens), stem_keys(self._reading.tokens)], axis=1)

    def _nearest_anchors(self, concepts: np.ndarray) -> np.ndarray:
        rows, above, _ = self._reading.vocabulary.hierarchy.ancestors(concepts)
        anchored = np.flatnonzero(np.isin(above, self._anchors))[::-1]  # the nearest is written last
        nearest = concepts.copy()
        nearest[rows[anchored]] = above[anchored]
        return nearest
