"""Why a text got its label: the model's score, shared out among its concepts and words."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from medgraph.classify.core.scorer import Shares
from medgraph.extract.mentions import Mention, Reading

# A mentioned concept's shares of the two scores, by the concept through which they came.
_Routes = dict[int, np.ndarray]
_OWN_WORDS = -1


@dataclass(frozen=True)
class Evidence:
    """`share` is part of the label's score, and `runner_up_share` of the runner-up's. Below 0 is against."""

    kind: str  # concept, word, missing (what the prototypes have and the text lacks) or baseline
    name: str
    share: float
    runner_up_share: float
    concept: str | None = None
    words: list[str] = field(default_factory=list)  # as the text has them
    spans: list[tuple[int, int]] = field(default_factory=list)
    # From the concept to the one through which it counted most, each as id and name.
    path: list[dict[str, str]] = field(default_factory=list)
    affirmed: bool = True  # False where every mention is negated or a relative's
    upward: bool = True  # False where the path leads to a child, as the kernel's links also do

    @property
    def lead(self) -> float:
        """What it does for the label against the runner-up."""
        return self.share - self.runner_up_share

    @property
    def route(self) -> str:
        steps = (" > " if self.upward else " < ").join(step["name"] for step in self.path)
        return (steps if self.affirmed else f"{steps} (not affirmed)") or (
            "(the word)" if self.kind == "word" else self.name
        )


@dataclass(frozen=True)
class Explanation:
    """The shares of all `evidence` add up to `score` and `runner_up_score`. `label` is None without features."""

    label: Any
    probability: float | None
    score: float
    runner_up: Any
    runner_up_probability: float | None
    runner_up_score: float
    evidence: list[Evidence]  # what most sets the label apart from the runner-up comes first
    text: str = field(repr=False)
    mentions: list[Mention] = field(repr=False)
    labels: list[Any] | None = None  # all that were given, where a document may have several

    def to_dict(self) -> dict[str, Any]:
        left_out = ("text", "mentions", *["labels"] * (self.labels is None))
        return {name: value for name, value in asdict(self).items() if name not in left_out}

    def top_concepts(self, count: int = 3) -> list[str]:
        return [each.name for each in self.evidence if each.concept and each.lead > 0][:count]

    def main_evidence(self, count: int = 10) -> list[Evidence]:
        """The strongest for and against, and the sum of the others, so that the shares still add up."""
        found = [each for each in self.evidence if each.spans]
        ranked = sorted(found, key=lambda each: -abs(each.lead))
        rest = ranked[count:]
        totals = sum(each.share for each in rest), sum(each.runner_up_share for each in rest)
        others = [Evidence("others", f"(other concepts and words: {len(rest)})", *totals)] if rest else []
        return [*sorted(ranked[:count], key=lambda each: -each.lead), *others, *self.evidence[len(found) :]]

    def _repr_html_(self) -> str:
        from medgraph.report.html import fragment

        return fragment("explanation", self)


def evidence_of(
    shares: Shares, reading: Reading, mentions: list[Mention], classes: list[int]
) -> list[Evidence]:
    """The shares of a label and its runner-up, gathered by concept and by word. The strongest lead is first."""
    routes = _concept_shares(shares, classes)
    by_word = _word_shares(shares, classes, len(reading.tokens))
    # A mention's own words count for its concept.
    for first, stop, concept in zip(*(column.tolist() for column in reading.mentions), strict=True):
        if by_word[first:stop].any():
            routes[concept][_OWN_WORDS] += by_word[first:stop].sum(axis=0)
            by_word[first:stop] = 0
    evidence = [_concept_evidence(concept, own, reading, mentions) for concept, own in routes.items()]
    evidence += _word_evidence(by_word, reading)
    evidence.append(Evidence("baseline", "(the class's starting score)", *shares.baseline[classes].tolist()))
    if shares.missing is not None:
        name = "(the prototype's concepts that the text lacks)"
        evidence.append(Evidence("missing", name, *shares.missing[classes].tolist()))
    return sorted(evidence, key=lambda each: (not each.spans, -each.lead))


def _concept_shares(shares: Shares, classes: list[int]) -> dict[int, _Routes]:
    routes: dict[int, _Routes] = defaultdict(lambda: defaultdict(lambda: np.zeros(2)))
    for mentioned, through, values in shares.concepts:
        for concept, via, own in zip(mentioned.tolist(), through.tolist(), values[:, classes], strict=True):
            routes[concept][via] += own
    return routes


def _word_shares(shares: Shares, classes: list[int], size: int) -> np.ndarray:
    by_word = np.zeros((size, 2))
    for places, values in shares.words:
        np.add.at(by_word, places, values[:, classes])
    return by_word


def _concept_evidence(concept: int, routes: _Routes, reading: Reading, mentions: list[Mention]) -> Evidence:
    vocabulary = reading.vocabulary
    own = [mentions[row] for row in np.flatnonzero(reading.mentions.value == concept)]
    total = np.sum(list(routes.values()), axis=0)
    via = _main_route(concept, routes, np.sign(total[0] - total[1]))
    upward = vocabulary.hierarchy.path(concept, via)
    steps = upward or [concept, via]
    path = [
        {"id": each, "name": name}
        for each, name in zip(vocabulary.ids(steps), vocabulary.names(steps), strict=True)
    ]
    return Evidence(
        "concept",
        path[0]["name"],
        float(total[0]),
        float(total[1]),
        concept=path[0]["id"],
        words=list(dict.fromkeys(mention["text"] for mention in own)),
        spans=[(mention["start"], mention["end"]) for mention in own],
        path=path,
        affirmed=not all(mention["negated"] or mention["family"] for mention in own),
        upward=bool(upward),
    )


def _main_route(concept: int, routes: _Routes, direction: float) -> int:
    """The concept through which a mention pulls hardest in its direction."""

    def pull(via: int) -> float:
        # An ancestor that pulls about as hard as the concept itself says more about why.
        return float((routes[via][0] - routes[via][1]) * direction * (0.5 if via == concept else 1))

    return max((via for via in routes if via != _OWN_WORDS), key=pull, default=concept)


def _word_evidence(by_word: np.ndarray, reading: Reading) -> list[Evidence]:
    tokens = reading.tokens
    places_of: dict[int, list[int]] = defaultdict(list)
    for place in np.flatnonzero(by_word.any(axis=1)).tolist():
        places_of[int(tokens.words.spelled[tokens.kind[place]])].append(place)
    evidence = []
    for places in map(np.array, places_of.values()):
        quoted = list(dict.fromkeys(tokens.quote(places, places + 1)))
        starts, ends = reading.offsets(places, places + 1)
        spans = list(zip(starts.tolist(), ends.tolist(), strict=True))
        share, rivals = by_word[places].sum(axis=0).tolist()
        evidence.append(Evidence("word", quoted[0].lower(), share, rivals, words=quoted, spans=spans))
    return evidence
