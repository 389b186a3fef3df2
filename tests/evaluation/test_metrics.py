import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics as reference

from medgraph.evaluation import metrics
from medgraph.evaluation.diagnostics import label_figures
from medgraph.evaluation.outcome import Outcome
from medgraph.graphs.matrices import Matrix


def outcome_of(scores, multilabel=True):
    return Outcome.of_scores(np.asarray(scores, float), multilabel, may_answer_none=multilabel)


def by_label(scores, truth, groups=None):
    groups = np.arange(len(truth)) if groups is None else groups
    columns = np.arange(truth.shape[1])
    return label_figures(outcome_of(scores), Matrix(truth, dtype=float), groups, list(columns), columns)


def test_figures_agree_with_scikit_learn():
    truth, guess = np.random.default_rng(0).integers(4, size=(2, 200))
    guess[0] = 4  # a label that no document has
    outcome, matrix = outcome_of(np.eye(5)[guess], False), Matrix(np.eye(5)[truth])
    figures = metrics.overall_figures(outcome, matrix, np.arange(200), 0)
    for average, labels in (("weighted", None), ("micro", None), ("macro", range(4))):
        expected = reference.precision_recall_fscore_support(
            truth, guess, labels=labels, average=average, zero_division=0
        )
        np.testing.assert_allclose(list(figures[average].values()), expected[:3])
    confusion = metrics.confusions(outcome.given, matrix, list("abcde"))["confusion"]
    assert confusion == reference.confusion_matrix(truth, guess, labels=range(5)).tolist()
    low, high = figures["intervals"]["accuracy"]
    assert low < figures["accuracy"] < high and high - low == pytest.approx(0.12, abs=0.02)


def test_map_counts_an_unranked_label_as_missed_and_skips_documents_without_labels():
    scores = [[3, 2, 1, np.nan], [1, 2, 3, 4], [-1, -2, -3, -4]]
    truth = Matrix([[1.0, 0, 1, 1], [0, 0, 1, 0], [0, 0, 0, 0]])
    figures = metrics.overall_figures(outcome_of(scores), truth, np.arange(3), 0)
    assert figures["map"] == pytest.approx(((1 + 2 / 3) / 3 + 1 / 2) / 2)
    assert figures["precision_at"] == {"1": 0.5}
    assert (figures["accuracy"], figures["unanswered"]) == (pytest.approx(1 / 3), 1)


@given(st.integers(0, 10_000))
def test_each_labels_figures_agree_with_scikit_learn_and_scipy(seed):
    random = np.random.default_rng(seed)
    truth = np.vstack([random.random((30, 2)) < 0.3, np.eye(2, dtype=bool)])
    scores = (truth + random.normal(size=truth.shape)).round()  # with ties
    scores[random.random(truth.shape) < 0.2] = np.nan
    for row, actual, own in zip(
        by_label(scores, truth), truth.T, np.nan_to_num(scores, nan=-99).T, strict=True
    ):
        assert row["auroc"] == pytest.approx(reference.roc_auc_score(actual, own))
        assert row["auprc"] == pytest.approx(reference.average_precision_score(actual, own))
        (tn, fp), (fn, tp) = reference.confusion_matrix(actual, own > 0)
        for name, right, wrong in (
            ("sensitivity", tp, fn),
            ("specificity", tn, fp),
            ("ppv", tp, fp),
            ("npv", tn, fn),
        ):
            if right + wrong:
                test = binomtest(right, right + wrong)
                assert [row[name], *row["intervals"][name]] == pytest.approx(
                    [test.statistic, *test.proportion_ci(method="wilson")]
                )
            else:
                assert row[name] is row["intervals"][name] is None


@pytest.mark.parametrize("copies", [1, 5])
def test_intervals_hold_the_true_value_about_95_times_in_100(copies):
    """Each column is one study, in which every patient has some identical notes."""
    random = np.random.default_rng(0)
    truth = random.random((50_000, 1)) < 0.15
    scores = 2 * truth - 1 + random.normal(size=truth.shape)
    (population,) = by_label(scores, truth)
    studies = np.repeat(random.integers(len(truth), size=(150, 240)), copies, axis=0)
    rows = by_label(scores[studies, 0], truth[studies, 0], np.repeat(np.arange(150), copies))
    for name in population["intervals"]:
        low, high = np.array([row["intervals"][name] for row in rows]).T
        assert 0.9 <= np.mean((low <= population[name]) & (population[name] <= high)) < 1, name


def test_a_rare_label_that_is_always_found_keeps_a_wide_interval():
    truth = np.arange(100)[:, None] < 3
    (row,) = by_label(2 * truth - 1, truth)
    assert row["sensitivity"] == row["auroc"] == 1
    assert row["intervals"]["sensitivity"][0] < 0.5 and row["intervals"]["auroc"][0] < 0.9


def test_the_paired_test_counts_a_patient_once():
    truth, other = (Matrix(np.eye(2)[[label] * 6]) for label in (0, 1))
    assert metrics.paired_test(truth, other, truth, np.arange(6)) == pytest.approx(2 / 2**6)
    assert metrics.paired_test(truth, other, truth, np.zeros(6, int)) == 1
