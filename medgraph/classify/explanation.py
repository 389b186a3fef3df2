"""Why a text got its label: the model's score, shared out among its concepts and words."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.scorer import Shares
from medgraph.extract.mentions import Mention, Reading

if TYPE_CHECKING:
    from medgraph.classify.model import Model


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


def explain(model: "Model", text: str, label: Any = None) -> Explanation:
    reading = model.extractor.read([text])
    corpus = Corpus.of_reading(reading, [text], model.scorer.uses_words)
    scores, known = model.scorer.scores(corpus)
    ranked = np.argsort(-scores[0], kind="stable").tolist()
    chosen = model.decision.chosen(scores)[0]
    best = ranked[0] if label is None else model.classes.index(label)
    rival = next(
        column
        for column in sorted(ranked, key=lambda column: chosen[column] and label is None)
        if column != best
    )
    (mentions,) = reading.records()
    evidence = _evidence(model.scorer.shares(corpus, reading), reading, mentions, [best, rival])
    answered = bool(known[0]) or label is not None
    chances = model.decision.probabilities(scores)[0].round(6).tolist()
    return Explanation(
        model.classes[best] if answered else None,
        chances[best] if answered else None,
        float(scores[0, best]),
        model.classes[rival] if answered else None,
        chances[rival] if answered else None,
        float(scores[0, rival]),
        sorted(evidence, key=lambda each: (not each.spans, -each.lead)),
        text,
        mentions,
        model.predictions(scores, known)[0].get("labels"),
    )


def _evidence(
    shares: Shares, reading: Reading, mentions: list[Mention], classes: list[int]
) -> list[Evidence]:
    vocabulary, tokens = reading.vocabulary, reading.tokens
    # By concept, then by the concept through which it counted. A mention's own words count for it too.
    concepts: dict[int, dict[int, np.ndarray]] = {}
    words: dict[int, tuple[list[int], np.ndarray]] = {}

    def add(concept: int, through: int, values: np.ndarray) -> None:
        routes = concepts.setdefault(concept, {})
        routes[through] = routes.get(through, 0) + values

    for mentioned, through, values in shares.concepts:
        for entry in zip(mentioned.tolist(), through.tolist(), values[:, classes].astype(float), strict=True):
            add(*entry)
    by_word = np.zeros((len(tokens), 2))
    for at, values in shares.words:
        np.add.at(by_word, at, values[:, classes])
    inside = reading.mentions.covers(len(tokens))
    for word in np.flatnonzero(by_word.any(axis=1)).tolist():
        if inside[word]:
            add(
                int(reading.mentions.value[np.searchsorted(reading.mentions.first, word, "right") - 1]),
                -1,
                by_word[word],
            )
        else:
            places, total = words.get(key := int(tokens.words.spelled[tokens.kind[word]]), ([], np.zeros(2)))
            places.append(word)
            words[key] = places, total + by_word[word]

    evidence = [Evidence("baseline", "(the class's starting score)", *shares.baseline[classes].tolist())]
    if shares.missing is not None:
        evidence.append(
            Evidence(
                "missing", "(the prototype's concepts that the text lacks)", *shares.missing[classes].tolist()
            )
        )
    for concept, routes in concepts.items():
        own = [mentions[row] for row in np.flatnonzero(reading.mentions.value == concept)]
        total = np.sum(list(routes.values()), axis=0)
        pull = {
            through: (values[0] - values[1]) * np.sign(total[0] - total[1])
            for through, values in routes.items()
            if through >= 0
        }
        # An ancestor that pulls about as hard as the concept itself says more about why.
        via = max(
            pull, key=lambda through: pull[through] * (0.5 if through == concept else 1), default=concept
        )
        upward = vocabulary.hierarchy.path(concept, via)
        steps = upward or [concept, via]
        path = [
            {"id": each, "name": name}
            for each, name in zip(vocabulary.ids(steps), vocabulary.names(steps), strict=True)
        ]
        quoted = list(dict.fromkeys(mention["text"] for mention in own))
        affirmed = not all(mention["negated"] or mention["family"] for mention in own)
        spans = [(mention["start"], mention["end"]) for mention in own]
        evidence.append(
            Evidence(
                "concept",
                path[0]["name"],
                float(total[0]),
                float(total[1]),
                path[0]["id"],
                quoted,
                spans,
                path,
                affirmed,
                bool(upward),
            )
        )
    for places, total in words.values():
        at = np.array(places)
        quoted = list(dict.fromkeys(tokens.quote(at, at + 1)))
        spans = list(
            zip(
                *((ends[at] - tokens.origins[0]).tolist() for ends in (tokens.start, tokens.end)), strict=True
            )
        )
        evidence.append(
            Evidence("word", quoted[0].lower(), float(total[0]), float(total[1]), None, quoted, spans)
        )
    return evidence
