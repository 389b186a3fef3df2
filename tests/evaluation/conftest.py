import pytest

from medgraph import Extractor
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.training_set import TrainingSet


@pytest.fixture
def task_of(vocabulary):
    def build(texts, labels, vocabulary=vocabulary, extract=None, **more):
        extractor = Extractor(vocabulary, extract)
        return TrainingSet.build(extractor, Corpus.read(extractor, texts, words=True), labels, **more)[0]

    return build
