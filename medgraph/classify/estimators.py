"""The three methods as scikit-learn estimators. A workspace trains through these same classes."""

from abc import ABCMeta, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from medgraph._util.files import StrPath
from medgraph._util.texts import as_texts
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.decision import Decision
from medgraph.classify.core.scorer import Scorer, Scores
from medgraph.classify.core.training_set import Knowledge, TrainingSet
from medgraph.classify.core.tuning import COSTS
from medgraph.classify.graph.training import train_graph
from medgraph.classify.kernel.training import Similarity, train_kernel
from medgraph.classify.model import Model
from medgraph.classify.prototype.scorer import WEIGHTINGS, VectorWeighting
from medgraph.classify.prototype.training import Form, train_prototype
from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor
from medgraph.extract.options import ExtractOptions
from medgraph.extract.vocabulary.vocabulary import Vocabulary
from medgraph.graphs.enrichment import REDUCTION, SIMILARITY

if TYPE_CHECKING:
    from medgraph.classify.explanation import Explanation

_Trained = tuple[Scorer, Decision, dict[str, Any]]
_GRAPH_DECAY, _PROTOTYPE_DECAY = 0.9, 0.55


class ConceptClassifier(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """What the three have in common.

    Parameters:
        vocabulary: from `Workspace.vocabulary()` or `load_vocabulary`; the clinical vocabulary by default.
        extract: `ExtractOptions`, such as semantic types or sections to drop.
        random_state: the seed of the inner folds and the solver.
    """

    uses_words: ClassVar[bool] = False
    predicts_unseen_codes: ClassVar[bool] = False
    vocabulary: Vocabulary | None
    extract: ExtractOptions | None
    random_state: int

    def fit(self, X: Iterable[str], y: Any = None, groups: Sequence[Any] | None = None) -> Self:
        """Learn from texts and, for each, a label, a list of labels or a row of an indicator matrix.

        A text without a label is left out. Texts of one group stay together in the inner folds.
        """
        from medgraph.loader.vocabularies import load_vocabulary

        texts = as_texts(X)
        references, anchors = getattr(self, "references", None), getattr(self, "anchors", None)
        if y is None and references is None and anchors is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        values, indicator_width = _label_values([None] * len(texts) if y is None else y)
        extractor = Extractor(load_vocabulary() if self.vocabulary is None else self.vocabulary, self.extract)
        corpus = Corpus.read(extractor, texts, self.uses_words)
        task, _ = TrainingSet.build(
            extractor,
            corpus,
            values,
            None if groups is None else list(groups),
            references,
            anchors,
            range(indicator_width),
        )
        self.model_ = self.train(task)
        self.classes_ = np.array(self.model_.classes)
        self.indicator_output_ = indicator_width > 0
        return self

    def train(self, task: TrainingSet) -> Model:
        """A model from documents that are already counted."""
        self.check_settings()
        self.check_knowledge(bool(len(task.references) or len(task.anchors)))
        scorer, decision, facts = self._train(task)
        facts = {"documents": len(task.labels), **facts}
        decision = replace(decision, may_answer_none=task.may_answer_none)
        classes = task.classes_and_codes if self.predicts_unseen_codes else task.labels.classes
        options = task.extractor.options
        return Model(
            task.corpus.vocabulary, options, classes, scorer, decision, facts, task.names_of(classes)
        )

    def check_settings(self) -> None:
        if not isinstance(self.random_state, int | np.integer) or self.random_state < 0:
            raise InputError(f"random_state is {self.random_state!r}. Give a whole number of 0 or more.")
        self.settings()

    def check_knowledge(self, given: bool) -> None:
        if given and not hasattr(self, "references"):
            raise InputError("This method takes no references or anchors. Use the graph or prototype method.")

    @abstractmethod
    def settings(self) -> Any:
        """The parameters, checked."""

    @abstractmethod
    def _train(self, task: TrainingSet) -> _Trained: ...

    def _scores(self, texts: Iterable[str]) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.scores(texts)[0]

    def predict(self, X: Iterable[str]) -> Any:
        """Always a class, as scorers need. `model_.predict` may also answer None."""
        scores = self._scores(X)
        if not self.model_.multilabel:
            return self.classes_[scores.argmax(axis=1)]
        chosen = self.model_.decision.chosen(Scores(scores, np.ones(len(scores), bool)))
        return (
            chosen.astype(int) if self.indicator_output_ else [self.classes_[row].tolist() for row in chosen]
        )

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        scores = self._scores(X)
        return self.model_.decision.probabilities(Scores(scores, np.ones(len(scores), bool)))

    def decision_function(self, X: Iterable[str]) -> np.ndarray:
        scores = self._scores(X)
        binary = scores.shape[1] == 2 and not self.model_.multilabel
        return scores[:, 1] - scores[:, 0] if binary else scores

    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """Accuracy; with several labels a document, the share of documents whose labels are all right."""
        check_is_fitted(self)
        if not self.model_.multilabel or self.indicator_output_:
            return float(super().score(X, y, sample_weight))
        right = [set(found) == set(given) for found, given in zip(self.predict(X), y, strict=True)]
        return float(np.average(right, weights=sample_weight))

    def explain(self, X: Sequence[str]) -> "list[Explanation]":
        check_is_fitted(self)
        return self.model_.explain(X)

    def save(self, path: StrPath) -> None:
        check_is_fitted(self)
        self.model_.save(path)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        tags.classifier_tags.multi_label = True
        return tags


def _label_values(y: Any) -> tuple[list[Any], int]:
    """Labels as `Labels.of` takes them, and the width of `y` if it is an indicator matrix."""
    if isinstance(y, str) or not (isinstance(y, Iterable) or hasattr(y, "__array__")):
        raise InputError("Expected a label for each text, such as a list of strings.")
    if isinstance(y, list | tuple) and not all(
        isinstance(row, list | tuple) and len(row) == len(y[0]) > 1 and set(row) <= {0, 1} for row in y
    ):
        return list(y), 0
    if len(getattr(y, "shape", ())) == 1:
        return list(y), 0
    matrix = y.toarray() if sparse.issparse(y) else np.asarray(y)
    if matrix.ndim == 1 or matrix.shape[1] == 1:
        return list(matrix.ravel()), 0
    if not np.isin(matrix, (0, 1)).all():
        raise InputError(
            "A matrix of labels must hold only 0 and 1. Otherwise give a list of labels for each text."
        )
    return [np.flatnonzero(row).tolist() for row in matrix], matrix.shape[1]


def _number(name: str, value: Any, highest: float = np.inf, zero: bool = False) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= highest or not (zero or value):
        limit = "" if highest == np.inf else f", and at most {highest:g}"
        raise InputError(
            f"{name} is {value!r}. Give a number {'of 0 or more' if zero else 'above 0'}{limit}."
        )
    return float(value)


class GraphClassifier(ConceptClassifier):
    """The default: linear SVMs over concepts, their ancestors and words, joined by a calibrated stack.

    Parameters:
        references: texts that describe each class, as a file, a mapping or (label, text) pairs.
        anchors: concepts that stand for each class, by id or name, in the same forms.
        C: the SVMs' cost of an error.
        decay: what a mention adds to an ancestor, for each hop. 0 leaves the hierarchy out.
    """

    uses_words = True

    def __init__(
        self,
        vocabulary: Vocabulary | None = None,
        *,
        references: Knowledge = None,
        anchors: Knowledge = None,
        C: float = 1.0,
        decay: float = _GRAPH_DECAY,
        extract: ExtractOptions | None = None,
        random_state: int = 0,
    ) -> None:
        self.vocabulary = vocabulary
        self.references = references
        self.anchors = anchors
        self.C = C
        self.decay = decay
        self.extract = extract
        self.random_state = random_state

    def settings(self) -> tuple[float, float]:
        return _number("C", self.C), _number("decay", self.decay, 1, True)

    def _train(self, task: TrainingSet) -> _Trained:
        return train_graph(task, *self.settings(), self.random_state)


class KernelClassifier(ConceptClassifier):
    """Enriched concept graphs, an edge-walk kernel and an SVM, as Shanavas and others published them.

    Parameters:
        C: one value, or several to choose from on a fifth of the training documents.
        similarity: that of parent and child, or a function from concept ids to your own matrix S.
        reduction: the paper's x, which damps the links to added concepts.
        count_all: count negated mentions and relatives' too, as the paper did.
    """

    def __init__(
        self,
        vocabulary: Vocabulary | None = None,
        *,
        C: float | Sequence[float] = COSTS,
        similarity: Similarity = SIMILARITY,
        reduction: float = REDUCTION,
        count_all: bool = False,
        extract: ExtractOptions | None = None,
        random_state: int = 0,
    ) -> None:
        self.vocabulary = vocabulary
        self.C = C
        self.similarity = similarity
        self.reduction = reduction
        self.count_all = count_all
        self.extract = extract
        self.random_state = random_state

    def settings(self) -> tuple[list[float], Similarity, float, bool]:
        costs = [_number("C", cost) for cost in np.atleast_1d(self.C).tolist()]
        similarity = (
            self.similarity if callable(self.similarity) else _number("similarity", self.similarity, 1, True)
        )
        return costs, similarity, _number("reduction", self.reduction, 1), bool(self.count_all)

    def _train(self, task: TrainingSet) -> _Trained:
        return train_kernel(task, *self.settings(), self.random_state)


class PrototypeClassifier(ConceptClassifier):
    """Distances to class prototypes, weighed by a linear program, after Itert, Duch and Pestian.

    Parameters:
        references, anchors: as for `GraphClassifier`. Without them, prototypes come from the documents.
        form: `improved`, or `published` for the paper's own features and distances.
        weighting: `M0` to `M5` as in the paper, or `log`. By default `log`, and `M0` as published.
        per_class: whether each class has coefficients of its own.
        class_frequency: also weigh each concept by log(K / the classes that have it).
        unit_length: scale vectors to length 1. By default only in the improved form.
        count_all: in the published form, count negated mentions and relatives' too.
    """

    def __init__(
        self,
        vocabulary: Vocabulary | None = None,
        *,
        references: Knowledge = None,
        anchors: Knowledge = None,
        form: str = "improved",
        weighting: str | None = None,
        per_class: bool = True,
        class_frequency: bool = False,
        unit_length: bool | None = None,
        count_all: bool = False,
        extract: ExtractOptions | None = None,
        random_state: int = 0,
    ) -> None:
        self.vocabulary = vocabulary
        self.references = references
        self.anchors = anchors
        self.form = form
        self.weighting = weighting
        self.per_class = per_class
        self.class_frequency = class_frequency
        self.unit_length = unit_length
        self.count_all = count_all
        self.extract = extract
        self.random_state = random_state

    def settings(self) -> Form:
        if self.form not in ("improved", "published"):
            raise InputError(f"form is {self.form!r}. Choose `improved` or `published`.")
        published = self.form == "published"
        weighting = self.weighting or ("M0" if published else "log")
        if weighting not in WEIGHTINGS:
            raise InputError(f"weighting is {weighting!r}. Choose from: {', '.join(WEIGHTINGS)}.")
        unit_length = not published if self.unit_length is None else bool(self.unit_length)
        recipe = VectorWeighting(
            weighting, unit_length, 0 if published else _PROTOTYPE_DECAY, ["medical"], bool(self.count_all)
        )
        return Form(recipe, published, bool(self.per_class), bool(self.class_frequency))

    def _train(self, task: TrainingSet) -> _Trained:
        return train_prototype(task, self.settings(), self.random_state)
