from medgraph import Extractor
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.labels import Labels
from medgraph.classify.core.splits import folds, split_groups
from medgraph.classify.core.training_set import TrainingSet


def test_folds_keep_copies_and_groups_together():
    texts = ["a b", "A  b", "c", "d", "e", "f", "g", "h"]
    unit = split_groups(texts, ["p", "q", "q", "", None, "r", "r", "s"])
    tests = [set(test) for _, test in folds(Labels.of("xyxyxyxy"), unit, 4, 0)]
    assert sorted(row for test in tests for row in test) == list(range(8))
    assert all(any(together <= test for test in tests) for together in ({0, 1, 2}, {5, 6}))
    assert unit[3] != unit[4]


def test_inner_folds_of_a_large_corpus_are_few_and_sampled(vocabulary, notes, monkeypatch):
    monkeypatch.setattr("medgraph.classify.core.training_set._ENOUGH_HELD_OUT", 4)
    monkeypatch.setattr("medgraph.classify.core.training_set._ENOUGH_TO_CHOOSE", 5)
    extractor = Extractor(vocabulary)
    task, _ = TrainingSet.build(extractor, Corpus.read(extractor, notes[0], words=False), notes[1])
    splits = list(task.inner_folds(0))
    assert [(len(train), len(test)) for train, test in splits] == [(5, 3), (5, 3)]
    assert not any(set(train) & set(test) for train, test in splits)
