"""What every scikit-learn estimator of medgraph shares: texts as input, and checked parameters."""

from typing import Any, ClassVar

from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils._param_validation import InvalidParameterError

from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor
from medgraph.extract.options import ExtractOptions
from medgraph.extract.vocabulary.vocabulary import Vocabulary
from medgraph.loader.vocabularies import load_vocabulary


class SettingError(InputError, InvalidParameterError):
    """A parameter is out of range. Both medgraph's callers and scikit-learn's catch it."""


class TextEstimator(BaseEstimator):
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "vocabulary": [Vocabulary, None],
        "extract": [ExtractOptions, None],
    }
    vocabulary: Vocabulary | None
    extract: ExtractOptions | None

    def _validate_params(self) -> None:
        try:
            super()._validate_params()
        except InvalidParameterError as error:
            raise SettingError(str(error)) from None

    def _extractor(self) -> Extractor:
        return Extractor(load_vocabulary() if self.vocabulary is None else self.vocabulary, self.extract)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags
