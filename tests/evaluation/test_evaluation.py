import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from medgraph import Extractor
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.labels import Labels
from medgraph.classify.core.splits import folds, split_groups
from medgraph.classify.core.training_set import TrainingSet
from medgraph.evaluation import methods, metrics
from medgraph.evaluation.run import evaluate

REFERENCES = {"heart": "Angina, heart failure, heart attack.", "lung": "Asthma, cough, pneumonia."}


def task_of(vocabulary, texts, labels, **more):
    extractor = Extractor(vocabulary)
    return TrainingSet.build(extractor, Corpus.read(extractor, texts, words=True), labels, **more)[0]


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("name", [*methods.NAMES, "knn:M5"])
def test_every_method_and_baseline_runs(vocabulary, notes, name, several):
    labels = [[label] for label in notes[1]] if several else notes[1]
    figures = evaluate(
        task_of(vocabulary, notes[0], labels, references=REFERENCES), [""] * 12, [name], 3
    ).methods[name]
    assert sum(row["support"] for row in figures["classes"]) == 12
    weak = name in ("majority", "name-count", "mlp", "tree") or (
        several and name in ("sorensen", "tanimoto", "spgk")
    )
    assert figures["accuracy"] >= (0.3 if weak and not several else 0 if weak else 0.66)


def test_figures_agree_with_scikit_learn():
    truth, guess = np.random.default_rng(0).integers(4, size=(2, 200))
    figures = metrics.figures(
        np.eye(5, dtype=bool)[guess], np.eye(5, dtype=bool)[truth], list("abcde"), np.arange(200), 0
    )
    for average in ("weighted", "micro", "macro"):
        np.testing.assert_allclose(
            list(figures[average].values()),
            precision_recall_fscore_support(truth, guess, average=average)[:3],
        )
    assert figures["confusion"] == confusion_matrix(truth, guess, labels=range(5)).tolist()
    low, high = figures["intervals"]["accuracy"]
    assert low < figures["accuracy"] < high and high - low == pytest.approx(0.12, abs=0.02)


def test_the_paired_test_counts_a_patient_once():
    truth = np.eye(2, dtype=bool)[[0] * 6]
    assert metrics.paired_test(truth, ~truth, truth, np.arange(6)) == pytest.approx(2 / 2**6)
    assert metrics.paired_test(truth, ~truth, truth, np.zeros(6, int)) == 1


def test_folds_keep_copies_and_groups_together():
    texts = ["a b", "A  b", "c", "d", "e", "f", "g", "h"]
    unit = split_groups(texts, ["p", "q", "q", "", None, "r", "r", "s"])
    tests = [set(test) for _, test in folds(Labels.of("xyxyxyxy"), unit, 4, 0)]
    assert sorted(row for test in tests for row in test) == list(range(8))
    assert all(any(together <= test for test in tests) for together in ({0, 1, 2}, {5, 6}))
    assert unit[3] != unit[4]


@pytest.mark.parametrize("method", ["graph", "kernel", "prototype"])
def test_random_labels_cannot_be_learned_even_from_copies(mesh, method):
    random = np.random.default_rng(0)
    names = mesh.vocabulary.names(random.integers(330_000, 350_000, size=900))
    texts = [". ".join(names[start::150]) for start in range(150)]
    task = task_of(mesh.vocabulary, texts * 2, list(random.integers(2, size=150)) * 2)
    assert evaluate(task, [""] * 300, [method], 3).methods[method]["accuracy"] < 0.62


def test_a_training_copy_of_a_test_text_is_left_out(vocabulary, notes):
    task = task_of(vocabulary, [*notes[0], notes[0][0]], [*notes[1], "heart"])
    assert (
        evaluate(task, [""] * 13, ["kernel"], 5, test_size=1).protocol == "11 training and 1 test documents"
    )


def test_inner_folds_of_a_large_corpus_are_few_and_sampled(vocabulary, notes, monkeypatch):
    monkeypatch.setattr("medgraph.classify.core.training_set._ENOUGH_HELD_OUT", 4)
    monkeypatch.setattr("medgraph.classify.core.training_set._ENOUGH_TO_CHOOSE", 5)
    splits = list(task_of(vocabulary, *notes).inner_folds(0))
    assert [(len(train), len(test)) for train, test in splits] == [(5, 3), (5, 3)]
    assert not any(set(train) & set(test) for train, test in splits)
