"""A trained model: one file, with its own vocabulary, that needs no server."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from medgraph import arrayfile
from medgraph._util.arrays import nest, unnest
from medgraph._util.files import StrPath
from medgraph._util.texts import as_texts
from medgraph.classify import migration
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.decision import Decision, Prediction, as_predictions
from medgraph.classify.core.scorer import Scorer
from medgraph.classify.explanation import Explanation, evidence_of
from medgraph.classify.registry import method_named
from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor
from medgraph.extract.options import ExtractOptions
from medgraph.extract.vocabulary.migration import from_format_1
from medgraph.extract.vocabulary.vocabulary import Vocabulary

FORMAT = 2


@dataclass(frozen=True)
class Model:
    vocabulary: Vocabulary
    options: ExtractOptions = field(repr=False)
    classes: list[Any]
    scorer: Scorer = field(repr=False)
    decision: Decision = field(repr=False)
    facts: dict[str, Any]  # about its training, for people

    @property
    def method(self) -> str:
        return self.scorer.method

    @property
    def multilabel(self) -> bool:
        return self.decision.thresholds is not None

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self.vocabulary, self.options)

    def scores(self, texts: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """Texts by classes, and whether each text has any feature that the method uses."""
        parts = self.extractor.read_each(
            as_texts(texts),
            lambda reading, batch: self.scorer.scores(
                Corpus.of_reading(reading, batch, self.scorer.uses_words)
            ),
        )
        return np.concatenate([scores for scores, _ in parts]), np.concatenate([known for _, known in parts])

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """Texts by `classes`."""
        return self.decision.probabilities(self.scores(texts)[0])

    def predict(self, texts: Iterable[str], min_probability: float = 0.0) -> list[Any]:
        """Each text's label or list of labels: None or [] where it has no feature, or none is likely enough."""
        rows = self.classify(texts, min_probability=min_probability)
        return [row["labels"] if self.multilabel else row["label"] for row in rows]

    def classify(self, texts: Iterable[str], top: int = 0, min_probability: float = 0.0) -> list[Prediction]:
        """Labels with their probabilities and, where asked, the `top` most likely classes."""
        return self.predictions(*self.scores(texts), top, min_probability)

    def predictions(
        self, scores: np.ndarray, known: np.ndarray, top: int = 0, min_probability: float = 0.0
    ) -> list[Prediction]:
        if top < 0 or not 0 <= min_probability <= 1:
            raise InputError("`top` cannot be negative, and `min_probability` must lie between 0 and 1.")
        probabilities = self.decision.probabilities(scores)
        chosen = self.decision.chosen(scores) & known[:, None] & (probabilities >= min_probability)
        rows = as_predictions(self.classes, self.multilabel, chosen, probabilities)
        if top:
            ranks = np.argsort(-scores, axis=1, kind="stable")[:, :top]
            chances = np.take_along_axis(probabilities, ranks, 1).round(6).tolist()
            for row, order, own, answered in zip(rows, ranks.tolist(), chances, known.tolist(), strict=True):
                best = zip(order, own, strict=True) if answered else ()
                row["top"] = [
                    {"label": self.classes[column], "probability": chance} for column, chance in best
                ]
        return rows

    def explain(self, texts: Sequence[str], label: Any = None) -> list[Explanation]:
        """Why each text gets its label and not the runner-up or, for a given `label`, what speaks for that."""
        if label is not None and label not in self.classes:
            raise InputError(
                f"The model has no label {label!r}. It has: {', '.join(map(str, self.classes))}."
            )
        return [self._explain(text, label) for text in as_texts(texts)]

    def _explain(self, text: str, label: Any) -> Explanation:
        reading = self.extractor.read([text])
        corpus = Corpus.of_reading(reading, [text], self.scorer.uses_words)
        scores, known = self.scorer.scores(corpus)
        ranked = np.argsort(-scores[0], kind="stable").tolist()
        best = ranked[0] if label is None else self.classes.index(label)
        others = [column for column in ranked if column != best]
        if label is None:  # the runner-up is a label that was not given, if there is one
            others.sort(key=self.decision.chosen(scores)[0].__getitem__)
        rival = others[0]
        (mentions,) = reading.records()
        answered = bool(known[0]) or label is not None
        chances = self.decision.probabilities(scores)[0].round(6).tolist()
        return Explanation(
            self.classes[best] if answered else None,
            chances[best] if answered else None,
            float(scores[0, best]),
            self.classes[rival] if answered else None,
            chances[rival] if answered else None,
            float(scores[0, rival]),
            evidence_of(self.scorer.shares(corpus, reading), reading, mentions, [best, rival]),
            text,
            mentions,
            self.predictions(scores, known)[0].get("labels"),
        )

    def save(self, path: StrPath) -> None:
        scorer_meta, scorer_arrays = self.scorer.state()
        meta = {
            "method": self.method,
            "classes": self.classes,
            "decision": asdict(self.decision),
            "options": asdict(self.options),
            "facts": self.facts,
            "scorer": scorer_meta,
            "vocabulary": self.vocabulary.meta(),
        }
        arrays = nest("scorer", scorer_arrays) | nest("vocabulary", self.vocabulary.index.arrays())
        arrayfile.save(path, "model", FORMAT, meta, arrays)


def load_model(path: StrPath) -> Model:
    version, meta, arrays = arrayfile.load(path, "model", FORMAT)
    vocabulary = meta["vocabulary"], unnest("vocabulary", arrays)
    if version == 1:
        meta, vocabulary = migration.from_format_1(meta, arrays), from_format_1(*vocabulary)
    scorer = method_named(meta["method"]).scorer_class()
    return Model(
        Vocabulary.from_arrays(*vocabulary),
        ExtractOptions(**meta["options"]),
        meta["classes"],
        scorer.from_state(meta["scorer"], unnest("scorer", arrays)),
        Decision(**meta["decision"]),
        meta["facts"],
    )
