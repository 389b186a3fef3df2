import numpy as np
import pytest
from scipy.optimize import linprog

from medgraph import PrototypeClassifier
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.labels import Labels
from medgraph.classify.prototype import linear_program
from medgraph.classify.prototype.scorer import VectorWeighting
from medgraph.graphs.matrices import Matrix


def test_the_published_form_worked_by_hand(vocabulary):
    references = {"a": "angina, angina, angina, fever, aspirin, myocarditis, hospital", "b": "cough"}
    texts = [
        "angina, fever, fever, cough, cough, hospital",
        "angina, aspirin, asthma",
        "cough",
        "cough, fever",
    ]
    estimator = PrototypeClassifier(vocabulary, references=references, form="published").fit(
        texts, list("aabb")
    )
    scorer = estimator.model_.scorer
    # Hospitals are not medical, no document has myocarditis, and no reference has asthma.
    assert sorted(vocabulary.names(scorer.space.columns.keys)) == ["Angina", "Aspirin", "Cough", "Fever"]
    corpus = Corpus.read(estimator.model_.extractor, texts[:1], words=False)
    terms = scorer.space.terms(scorer.space.vectors(corpus.mentions()))[0]
    # Class a: aspirin is only in R (1/2 * 1), cough only in D (1/2 * 2), angina has R > D (1 * 1), fever R <= D (1/2 * 1).
    # Class b: fever is only in D (1/2 * 2), angina has p = 0, and cough has R <= D (1 * 1).
    np.testing.assert_allclose(terms, [[0.5, 1, -1, -0.5], [0, 1, 0, -1]])
    assert (scorer.coefficients > 0).all()
    similarity = 1 - 1 / (1 + np.exp(-0.01 * (scorer.start + (terms * scorer.coefficients).sum(axis=1))))
    np.testing.assert_allclose(estimator.predict_proba(texts[:1])[0], similarity / similarity.sum())
    assert estimator.model_.facts["constraints_held"] == 1


@pytest.mark.parametrize(
    ("weighting", "expected"),
    [("M0", [4, 1]), ("M1", [1, 1]), ("M2", [2, 1]), ("M3", [2.386, 1]), ("M4", [4.773, 2]), ("M5", [18, 8])],
)
def test_weightings(weighting, expected):
    idf = np.full(2, 2.0 if weighting in ("M4", "M5") else 1.0)
    vector = VectorWeighting(weighting, False, 0, []).vectors(Matrix([[4.0, 1.0]]), idf)
    np.testing.assert_allclose(vector.toarray()[0], expected, atol=1e-3)


@pytest.mark.parametrize("per_class", [False, True])
def test_adding_constraints_in_rounds_reaches_the_whole_programs_optimum(per_class):
    random = np.random.default_rng(0)
    truth, terms = random.integers(5, size=60), random.normal(size=(60, 5, 4))
    terms[np.arange(60), truth] -= 0.7
    rows = []
    for document, own in enumerate(truth):
        for other in set(range(5)) - {own}:
            row = np.zeros(20 + 5 + 60)
            for column, sign in ((own, 1), (other, -1)):
                row[4 * column * per_class + np.arange(4)] += sign * terms[document, column]
                row[20 + column] = sign
            row[25 + document] = -1
            rows.append(row)
    bounds = [(1e-6, None)] * 20 + [(None, None)] * 5 + [(0, None)] * 60
    whole = linprog([0] * 25 + [1] * 60, rows, -np.ones(len(rows)), bounds=bounds)
    assert linear_program.solve(terms, Labels.of(truth), per_class).slack == pytest.approx(
        whole.fun, abs=1e-4
    )


def test_with_several_labels_one_hopeless_class_does_not_excuse_the_others():
    random = np.random.default_rng(0)
    truth = random.random((80, 3)) < 0.4
    terms = random.normal(size=(80, 3, 4))
    terms[:, :2, 0] = np.where(truth[:, :2], -1, 1)
    solution = linear_program.solve(terms, Labels.of([np.flatnonzero(row) for row in truth]), per_class=True)
    distances = (terms * solution.coefficients).sum(axis=2) + solution.start
    assert ((distances < 0) == truth)[:, :2].all()


@pytest.mark.parametrize(
    ("copies", "most_constraints", "solved"), [(5, 1000, True), (2, 1000, False), (5, 10, False)]
)
def test_the_improved_form_solves_a_program_only_with_enough_documents_a_class(
    vocabulary, monkeypatch, copies, most_constraints, solved
):
    monkeypatch.setattr("medgraph.classify.prototype.training._MOST_CONSTRAINTS", most_constraints)
    texts = [f"{term}, day {day}" for term in ("angina", "asthma") for day in range(copies)]
    estimator = PrototypeClassifier(vocabulary).fit(texts, ["heart"] * copies + ["lung"] * copies)
    assert ("constraints_held" in estimator.model_.facts) == solved
    assert estimator.predict(["angina", "asthma"]).tolist() == ["heart", "lung"]


@pytest.mark.parametrize(
    "knowledge",
    [
        {"anchors": {"asthma": "Asthma"}},
        {"references": {"asthma": "If you have asthma, rest. It is not angina."}},
    ],
)
def test_one_affirming_sentence_decides_and_no_other_does(vocabulary, knowledge):
    random = np.random.default_rng(0)
    terms = ["fever", "angina", "cough", "aspirin", "pneumonia", "heart failure", "myocarditis"]
    notes = [
        f"Day {day}. " + " ".join(f"She has {term}." for term in random.choice(terms, 12))
        for day in range(130)
    ]
    texts = [f"{note} She has asthma." if at % 4 == 0 else note for at, note in enumerate(notes[:100])]
    labels = [["asthma"] if at % 4 == 0 else [] for at in range(100)]
    model = PrototypeClassifier(vocabulary, **knowledge).fit(texts, labels).model_
    for sentence, expected in (
        ("She has asthma.", ["asthma"]),
        ("She denies asthma.", []),
        ("Her mother has asthma.", []),
        ("Return if asthma develops.", []),
    ):
        new = [text for note in notes[100:] for text in (f"{sentence} {note}", f"{note} {sentence}")]
        assert model.predict(new) == [expected] * 60, sentence
