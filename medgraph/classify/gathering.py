"""From a scorer's shares of one document to evidence that a person can read."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from medgraph._util.arrays import spread
from medgraph.classify.core.assertions import ASSERTIONS, IS_AFFIRMED, assertions_of
from medgraph.classify.core.corpus import word_assertions
from medgraph.classify.core.passages import is_content_word
from medgraph.classify.core.scorer import Shares
from medgraph.classify.explanation import Evidence
from medgraph.extract.mentions import Mention, Reading

_REMAINDERS = {
    "common": "(common words)",
    "rivals": "(the text's other labels)",
    "missing": "(the prototype's concepts that the text lacks)",
    "baseline": "(the class's starting score)",
}
_CLOSING_MARKS = ".!?)"


class Gathering:
    """The shares of one label and, in a second column, of its runner-up.

    With `contested`, only one label can be given, so what counts is the difference between the two.
    """

    def __init__(self, shares: Shares, reading: Reading, mentions: list[Mention], contested: bool) -> None:
        self._shares, self._reading, self._mentions = shares, reading, mentions
        self._lead = np.array([1.0, -1.0 if contested else 0.0])
        self._assertions = assertions_of(reading.flags)
        parts = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty((0, 2))), *shares.mentions]
        parts += [self._to_mentions(*each) for each in shares.concepts]
        self._mention, self._through, self._values = map(np.concatenate, zip(*parts, strict=True))

        self._by_word, self._by_mention = np.zeros((len(reading.tokens), 2)), np.zeros((len(mentions), 2))
        for places, values in shares.words:
            np.add.at(self._by_word, places, values)
        np.add.at(self._by_mention, self._mention, self._values)
        # A mention's own words count for its concept.
        outer = np.flatnonzero(reading.outermost)
        first, stop, _ = reading.mentions.take(outer)
        owners, inside = spread(first, stop - first)
        np.add.at(self._by_mention, outer[owners], self._by_word[inside])
        self._by_word[inside] = 0

    def evidence(self) -> list[Evidence]:
        """The strongest lead comes first, and the remainders last."""
        reading = self._reading
        filler, function_words = (
            reading.vocabulary.is_filler(reading.mentions.value),
            ~is_content_word(reading.tokens),
        )
        found = [*self._concepts(~filler), *self._words(~function_words)]
        common = self._by_mention[filler].sum(axis=0) + self._by_word[function_words].sum(axis=0)
        remainders = {"common": common, "rivals": self._shares.rivals, "missing": self._shares.missing}
        rest = {kind: values for kind, values in remainders.items() if values is not None and values.any()}
        rest["baseline"] = self._shares.baseline
        found.sort(key=lambda each: -each.lead)
        return found + [self._row(kind, _REMAINDERS[kind], values) for kind, values in rest.items()]

    def deciding_sentence(self, text: str) -> tuple[str | None, tuple[int, int] | None]:
        """The sentence whose words and mentions do most for the label."""
        reading = self._reading
        sentences = np.concatenate([reading.sentence, reading.sentence[reading.mentions.first]])
        leads = np.bincount(sentences, np.concatenate([self._by_word, self._by_mention]) @ self._lead)
        if leads.max(initial=0) <= 0:
            return None, None
        spans = self._spans(np.flatnonzero(reading.sentence == leads.argmax()))
        start, end = spans[0][0], spans[-1][1]
        while end < len(text) and text[end] in _CLOSING_MARKS:
            end += 1
        return text[start:end], (start, end)

    def _to_mentions(
        self, concepts: np.ndarray, through: np.ndarray, values: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A method that counts by concept: the affirmed mentions share alike or, without any, all do."""
        own = concepts[:, None] == self._reading.mentions.value
        affirmed = own & IS_AFFIRMED[self._assertions]
        own = np.where(affirmed.any(axis=1, keepdims=True), affirmed, own)
        rows, mentions = np.nonzero(own)
        return mentions, through[rows], values[rows] / own.sum(axis=1)[rows, None]

    def _concepts(self, shown: np.ndarray) -> Iterator[Evidence]:
        vocabulary, concepts = self._reading.vocabulary, self._reading.mentions.value
        for (concept, _), rows in _groups(
            np.flatnonzero(shown & self._by_mention.any(axis=1)), concepts, self._assertions
        ):
            total = self._by_mention[rows].sum(axis=0)
            via = self._main_route(concept, rows, np.sign(total @ self._lead))
            upward = vocabulary.hierarchy.path(concept, via)
            steps = upward or [concept, via]
            path = [
                {"id": own, "name": name}
                for own, name in zip(vocabulary.ids(steps), vocabulary.names(steps), strict=True)
            ]
            own = [self._mentions[row] for row in rows]
            yield self._row(
                "concept",
                path[0]["name"],
                total,
                self._assertions[rows],
                concept=path[0]["id"],
                words=list(dict.fromkeys(mention["text"] for mention in own)),
                spans=[(mention["start"], mention["end"]) for mention in own],
                path=path,
                upward=bool(upward),
            )

    def _main_route(self, concept: int, mentions: np.ndarray, direction: float) -> int:
        """The concept through which these mentions pull hardest in their direction."""
        own = np.flatnonzero(np.isin(self._mention, mentions))
        vias, which = np.unique(self._through[own], return_inverse=True)
        pulls = np.bincount(which, self._values[own] @ self._lead * direction, len(vias)).astype(float)
        pulls[vias == concept] /= 2  # an ancestor that pulls about as hard says more about why
        pulls[self._reading.vocabulary.is_filler(vias)] = 0
        return int(vias[pulls.argmax()]) if pulls.max(initial=0) > 0 else concept

    def _words(self, shown: np.ndarray) -> Iterator[Evidence]:
        tokens, assertions = self._reading.tokens, word_assertions(self._reading)
        spans = self._spans(np.arange(len(tokens)))
        for _, places in _groups(
            np.flatnonzero(shown & self._by_word.any(axis=1)), tokens.words.spelled[tokens.kind], assertions
        ):
            quoted = list(dict.fromkeys(tokens.quote(places, places + 1)))
            total = self._by_word[places].sum(axis=0)
            yield self._row(
                "word",
                quoted[0].lower(),
                total,
                assertions[places],
                words=quoted,
                spans=[spans[at] for at in places],
            )

    def _spans(self, places: np.ndarray) -> list[tuple[int, int]]:
        starts, ends = self._reading.offsets(places, places + 1)
        return list(zip(starts.tolist(), ends.tolist(), strict=True))

    def _row(
        self, kind: str, name: str, values: np.ndarray, assertions: np.ndarray | None = None, **fields: Any
    ) -> Evidence:
        if assertions is not None:
            plainest = assertions.min()
            fields |= {"assertion": ASSERTIONS[plainest], "affirmed": bool(IS_AFFIRMED[plainest])}
        return Evidence(
            kind, name, float(values[0]), float(values[1]), lead=float(values @ self._lead), **fields
        )


def _groups(
    rows: np.ndarray, keys: np.ndarray, assertions: np.ndarray
) -> Iterator[tuple[tuple[int, int], np.ndarray]]:
    """The rows by key. The affirmed ones stay together, and each other assertion stands apart."""
    apart = assertions * ~IS_AFFIRMED[assertions]
    groups: dict[tuple[int, int], list[int]] = defaultdict(list)
    for row, key, assertion in zip(rows.tolist(), keys[rows].tolist(), apart[rows].tolist(), strict=True):
        groups[key, assertion].append(row)
    return ((group, np.array(own)) for group, own in groups.items())
