"""Concepts as features for the user's own models."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted

from medgraph._util.texts import as_texts
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.text_estimator import TextEstimator
from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor
from medgraph.extract.flags import FLAGS
from medgraph.extract.options import ExtractOptions
from medgraph.extract.vocabulary.vocabulary import Vocabulary
from medgraph.graphs.matrices import Columns, Matrix, with_ancestors

_AFFIRMED = "affirmed"


class ConceptVectorizer(TransformerMixin, TextEstimator):
    """Turn texts into sparse counts of their concepts, as `CountVectorizer` does with words.

    A feature is an assertion and a concept, such as `affirmed: Asthma (D001249)` or
    `negated: Asthma (D001249)`. Uncertain and historical mentions are affirmed, and counted apart too.

    Parameters
    ----------
    vocabulary : Vocabulary, optional
        From `Workspace.vocabulary` or `load_vocabulary`. By default, the clinical vocabulary.
    decay : float, default 1.0
        What a mention adds to an ancestor under the same assertion, for each hop. With 1, a feature
        counts the mentions of its concept and of all under it. 0 leaves the hierarchy out.
    assertions : bool, default True
        Give each mention flag features of its own. Otherwise only the affirmed mentions count.
    min_df : int, default 1
        Keep the features that at least so many of the texts in `fit` have.
    extract : ExtractOptions, optional
        What to extract, such as semantic types or sections to drop.

    Attributes
    ----------
    extractor_ : Extractor
        What finds the mentions.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **TextEstimator._parameter_constraints,
        "decay": [Interval(Real, 0, 1, closed="both")],
        "assertions": ["boolean"],
        "min_df": [Interval(Integral, 1, None, closed="left")],
    }

    def __init__(
        self,
        vocabulary: Vocabulary | None = None,
        *,
        decay: float = 1.0,
        assertions: bool = True,
        min_df: int = 1,
        extract: ExtractOptions | None = None,
    ) -> None:
        self.vocabulary = vocabulary
        self.decay = decay
        self.assertions = assertions
        self.min_df = min_df
        self.extract = extract

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Learn which features there are.

        Parameters
        ----------
        X : iterable of str
            The texts, as a list, an array, or a pandas or Polars column.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted vectorizer.
        """
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> sparse.csr_matrix:
        """Learn the features and count them, reading each text once.

        Parameters
        ----------
        X : iterable of str
            The texts.
        y : None
            Ignored.

        Returns
        -------
        scipy.sparse.csr_matrix
            Texts by features.
        """
        self._validate_params()
        extractor = self._extractor()
        counts = self._counts(extractor, X)
        columns = {assertion: Columns.used_in(matrix, self.min_df) for assertion, matrix in counts.items()}
        if not any(map(len, columns.values())):
            raise InputError(
                f"No concept occurs in {self.min_df} or more of the texts. "
                "Lower min_df, or use a vocabulary that fits them."
            )
        self.extractor_, self._columns = extractor, columns
        return self._joined(counts)

    def transform(self, X: Iterable[str]) -> sparse.csr_matrix:
        """Count the features. A concept that `fit` never saw counts for its known ancestors.

        Parameters
        ----------
        X : iterable of str
            The texts.

        Returns
        -------
        scipy.sparse.csr_matrix
            Texts by features.
        """
        check_is_fitted(self)
        return self._joined(self._counts(self.extractor_, X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the features.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        ndarray of str
            `assertion: name (id)` for each column.
        """
        check_is_fitted(self)
        vocabulary = self.extractor_.vocabulary
        names = [
            f"{assertion}: {name} ({concept})"
            for assertion, columns in self._columns.items()
            for name, concept in zip(
                vocabulary.names(columns.keys), vocabulary.ids(columns.keys), strict=True
            )
        ]
        return np.array(names, object)

    def _counts(self, extractor: Extractor, X: Iterable[str]) -> dict[str, Matrix]:
        corpus = Corpus.read(extractor, as_texts(X, allow_missing=False), words=False)
        counts = {_AFFIRMED: corpus.mentions()}
        if self.assertions:
            counts |= {flag.name: corpus.counts[flag.name] for flag in FLAGS}
        hierarchy = extractor.vocabulary.hierarchy
        return {name: with_ancestors(matrix, hierarchy, self.decay) for name, matrix in counts.items()}

    def _joined(self, counts: dict[str, Matrix]) -> sparse.csr_matrix:
        parts = [columns.compact(counts[assertion]) for assertion, columns in self._columns.items()]
        return sparse.csr_matrix(sparse.hstack(parts, "csr"), dtype=np.float64).sorted_indices()
