"""A trained model: one file, with its own vocabulary, that needs no server."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

import numpy as np

from medgraph import arrayfile
from medgraph._util.files import StrPath
from medgraph._util.texts import as_texts
from medgraph.classify.corpus import Corpus
from medgraph.classify.graph_scorer import GraphScorer
from medgraph.classify.kernel_scorer import KernelScorer
from medgraph.classify.prototype_scorer import PrototypeScorer
from medgraph.classify.scorer import Scorer
from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor
from medgraph.extract.options import ExtractOptions
from medgraph.extract.vocabulary.vocabulary import Vocabulary

if TYPE_CHECKING:
    from medgraph.classify.explanation import Explanation

FORMAT = 1
_SCORERS: tuple[type[Scorer], ...] = (GraphScorer, KernelScorer, PrototypeScorer)


class Prediction(TypedDict):
    """`label` and `probability` or, with several labels a document, `labels` and a probability for each."""

    label: NotRequired[Any]
    labels: NotRequired[list[Any]]
    probability: float | list[float] | None
    top: NotRequired[list[dict[str, Any]]]


def as_predictions(
    classes: list[Any], multilabel: bool, chosen: np.ndarray, probabilities: np.ndarray | None
) -> list[Prediction]:
    """From matrices of documents by classes. The likeliest label comes first."""
    rows, columns = np.nonzero(chosen)
    chances: list[Any] = [None] * len(rows)
    if probabilities is not None:
        columns = columns[np.lexsort([-probabilities[rows, columns], rows])]
        chances = probabilities[rows, columns].round(6).tolist()
    labels = [classes[column] for column in columns.tolist()]
    spans = pairwise(np.searchsorted(rows, np.arange(len(chosen) + 1)).tolist())
    if multilabel:
        return [{"labels": labels[low:high], "probability": chances[low:high]} for low, high in spans]
    return [
        {"label": labels[low], "probability": chances[low]}
        if low < high
        else {"label": None, "probability": None}
        for low, high in spans
    ]


@dataclass(frozen=True)
class Decision:
    """From scores to probabilities and labels."""

    link: str  # softmax, sigmoid (several labels), or published (the second paper's equation 4)
    scale: float = 1.0
    offset: float = 0.0
    thresholds: list[float] | None = None

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        logs = self.scale * scores + self.offset
        if self.link != "softmax":
            logs = -np.logaddexp(0, -logs)
        if self.link == "sigmoid":
            return np.asarray(np.exp(logs))
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def chosen(self, scores: np.ndarray) -> np.ndarray:
        """Documents by classes. The best class is always chosen, since every training document had one."""
        best = np.arange(scores.shape[1]) == scores.argmax(axis=1)[:, None]
        return np.asarray(
            best if self.thresholds is None else best | (self.probabilities(scores) >= self.thresholds)
        )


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

    def explain(self, texts: Sequence[str], label: Any = None) -> "list[Explanation]":
        """Why each text gets its label and not the runner-up or, for a given `label`, what speaks for that."""
        from medgraph.classify.explanation import explain

        if label is not None and label not in self.classes:
            raise InputError(
                f"The model has no label {label!r}. It has: {', '.join(map(str, self.classes))}."
            )
        return [explain(self, text, label) for text in as_texts(texts)]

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
        arrays = arrayfile.nest("scorer", scorer_arrays) | arrayfile.nest(
            "vocabulary", self.vocabulary.index.arrays()
        )
        arrayfile.save(path, "model", FORMAT, meta, arrays)


def load_model(path: StrPath) -> Model:
    meta, arrays = arrayfile.load(path, "model", FORMAT)
    scorer = next(scorer for scorer in _SCORERS if scorer.method == meta["method"])
    return Model(
        Vocabulary.from_arrays(meta["vocabulary"], arrayfile.unnest("vocabulary", arrays)),
        ExtractOptions(**meta["options"]),
        meta["classes"],
        scorer.from_state(meta["scorer"], arrayfile.unnest("scorer", arrays)),
        Decision(**meta["decision"]),
        meta["facts"],
    )
