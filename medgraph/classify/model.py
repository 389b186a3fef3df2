"""A trained model: one file, with its own vocabulary, that needs no server."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from medgraph import arrayfile
from medgraph._util.arrays import nest, unnest
from medgraph._util.files import StrPath
from medgraph._util.outputs import MODEL, check_output
from medgraph._util.texts import in_batches
from medgraph.classify import migration
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.decision import Answers, Decision, Prediction, as_predictions, likeliest_first
from medgraph.classify.core.scorer import Scorer, Scores
from medgraph.classify.explanation import Explanation, evidence_of
from medgraph.classify.inputs import texts_of
from medgraph.classify.registry import method_named
from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor
from medgraph.extract.mentions import Reading
from medgraph.extract.options import ExtractOptions
from medgraph.extract.vocabulary.migration import from_format_1
from medgraph.extract.vocabulary.vocabulary import Vocabulary

FORMAT = 2

T = TypeVar("T")


@dataclass(frozen=True)
class Model:
    vocabulary: Vocabulary
    options: ExtractOptions = field(repr=False)
    classes: list[Any]
    scorer: Scorer = field(repr=False)
    decision: Decision = field(repr=False)
    facts: dict[str, Any]  # about its training, for people
    names: list[str | None] | None = field(default=None, repr=False)  # with a code set, each class's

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
        parts = self._each_batch(
            texts, lambda scores: self.decision.of_all_classes(scores, len(self.classes))
        )
        return np.concatenate([part.values for part in parts]), np.concatenate([part.known for part in parts])

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """Texts by `classes`."""
        return self.decision.probabilities(Scores(*self.scores(texts)))

    def predict(self, texts: Iterable[str], min_probability: float = 0.0) -> list[Any]:
        """Each text's label or list of labels: None or [] where it has no feature, or none is likely enough."""
        rows = self.classify(texts, min_probability=min_probability)
        return [row["labels"] if self.multilabel else row["label"] for row in rows]

    def classify(self, texts: Iterable[str], top: int = 0, min_probability: float = 0.0) -> list[Prediction]:
        """Labels with their probabilities and, where asked, the `top` most likely classes."""
        if top < 0 or not 0 <= min_probability <= 1:
            raise InputError("`top` cannot be negative, and `min_probability` must lie between 0 and 1.")
        parts = self._each_batch(texts, lambda scores: self._predictions(scores, top, min_probability))
        return [row for part in parts for row in part]

    def answers(self, documents: Iterable[str] | Corpus) -> Answers:
        """The labels and probabilities as sparse matrices, for texts or for documents that are already counted."""
        answer = partial(self.decision.answers, width=len(self.classes))
        if not isinstance(documents, Corpus):
            return Answers.joined(self._each_batch(documents, answer))
        batches = list(in_batches(range(len(documents)), lambda row: len(documents.texts[row]))) or [[]]
        return Answers.joined(
            [answer(self.scorer.scores(documents.take(np.array(rows, int)))) for rows in batches]
        )

    def _each_batch(self, texts: Iterable[str], use: Callable[[Scores], T]) -> list[T]:
        def work(reading: Reading, batch: list[str]) -> T:
            return use(self.scorer.scores(self._corpus(reading, batch)))

        return self.extractor.read_each(texts_of(texts), work)

    def _corpus(self, reading: Reading, texts: Sequence[str]) -> Corpus:
        return Corpus.of_reading(reading, texts, self.scorer.uses_words)

    def _predictions(self, scores: Scores, top: int = 0, min_probability: float = 0.0) -> list[Prediction]:
        answers = self.decision.answers(scores, len(self.classes), min_probability)
        rows = as_predictions(self.classes, self.multilabel, answers.chosen, names=self.names)
        if top:
            for row, known, ranked in zip(
                rows, scores.known, likeliest_first(answers.probabilities), strict=True
            ):
                best = islice(zip(*ranked, strict=True), top if known else 0)
                row["top"] = [self._named(column) | {"probability": chance} for column, chance in best]
        return rows

    def _named(self, column: int) -> dict[str, Any]:
        return {"label": self.classes[column]} | ({"name": self.names[column]} if self.names else {})

    def explain(self, texts: Sequence[str], label: Any = None) -> list[Explanation]:
        """Why each text gets its label and not the runner-up or, for a given `label`, what speaks for that."""
        if label is not None and label not in self.classes:
            raise InputError(
                f"The model has no label {label!r}. It has: {', '.join(map(str, self.classes))}."
            )
        return [self._explain(text, label) for text in texts_of(texts)]

    def _explain(self, text: str, label: Any) -> Explanation:
        reading = self.extractor.read([text])
        corpus = self._corpus(reading, [text])
        found = self.scorer.scores(corpus)
        scores, known = found.values, found.known
        ranked = np.argsort(-scores[0], kind="stable").tolist()
        best = ranked[0] if label is None else self.classes.index(label)
        others = [column for column in ranked if column != best]
        if label is None:  # the runner-up is a label that was not given, if there is one
            others.sort(key=self.decision.chosen(found)[0].__getitem__)
        rival = others[0]
        (mentions,) = reading.records()
        answered = bool(known[0]) or label is not None
        chances = self.decision.probabilities(found)[0].round(6).tolist()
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
            self._predictions(found)[0].get("labels"),
        )

    def save(self, path: StrPath) -> None:
        scorer_meta, scorer_arrays = self.scorer.state()
        meta = {
            "method": self.method,
            "classes": self.classes,
            "names": self.names,
            "decision": asdict(self.decision),
            "options": asdict(self.options),
            "facts": self.facts,
            "scorer": scorer_meta,
            "vocabulary": self.vocabulary.meta(),
        }
        arrays = nest("scorer", scorer_arrays) | nest("vocabulary", self.vocabulary.index.arrays())
        check_output(path, kind=MODEL)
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
        meta["names"],
    )
