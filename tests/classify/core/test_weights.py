from functools import partial

import numpy as np
import pytest

from medgraph import GraphClassifier, KernelClassifier, PrototypeClassifier
from medgraph.classify.core.labels import Labels
from medgraph.classify.core.weights import by_class
from medgraph.errors import InputError

KINDS = [
    pytest.param(GraphClassifier, marks=pytest.mark.slow),
    KernelClassifier,
    PrototypeClassifier,
    partial(PrototypeClassifier, form="published"),
]
# Fever stands for either label, and twice as often for "b".
TERMS = ["asthma"] * 20 + ["fever"] * 20 + ["fever"] * 40 + ["angina"] * 40
TEXTS, LABELS = [f"Day {day}: {term}." for day, term in enumerate(TERMS)], ["a"] * 40 + ["b"] * 80


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_the_heavier_side_wins_a_doubtful_text(vocabulary, kind, several):
    labels = [["a"] if label == "a" else [] for label in LABELS] if several else LABELS

    def gives_a(class_weight=None, **more):
        model = kind(vocabulary, class_weight=class_weight).fit(TEXTS, labels, **more).model_
        return ["a" in answer for answer in model.predict(["Fever.", "Angina."])]

    doubtful_a = np.arange(120) // 20 == 1
    assert gives_a(sample_weight=np.where(doubtful_a, 0.1, 1)) == [False, False]
    assert gives_a(sample_weight=np.where(doubtful_a, 10, 1)) == [True, False]
    assert gives_a({"a": 0.1}) == [False, False]
    assert gives_a({"a": 10}) == [True, False]


@pytest.mark.slow
def test_weights_count_among_many_labels(vocabulary):
    texts = [f"Day {at}: sign{at % 200}x." for at in range(1000)] + [
        f"Visit {at}: oddity." for at in range(40)
    ]
    labels = [f"L{at % 200}" for at in range(1000)] + ["L0", "L1"] * 20
    for heavy in ("L0", "L1"):
        assert GraphClassifier(vocabulary, class_weight={heavy: 8}).fit(texts, labels).predict(
            ["Oddity."]
        ) == [heavy]


@pytest.mark.parametrize("kind", KINDS)
def test_weight_zero_leaves_a_text_out_and_even_weights_change_nothing(vocabulary, notes, kind):
    texts, labels = notes
    weighted = kind(vocabulary).fit(
        ["Fever", "Angina", *texts], [None, "lung", *labels], sample_weight=[5, 0] + [3] * 12
    )
    np.testing.assert_array_equal(
        weighted.predict_proba(texts), kind(vocabulary).fit(*notes).predict_proba(texts)
    )


def test_class_weights_by_document():
    labels = Labels.of([["a"], ["a", "b"], ["a"], ["a"], [], []])
    assert by_class(labels, "balanced").tolist() == [0.25, 1, 0.25, 0.25, 0.5, 0.5]
    assert by_class(labels, {"b": 3, None: 0.5}).tolist() == [1, 3, 1, 1, 0.5, 0.5]


@pytest.mark.parametrize(
    ("class_weight", "sample_weight", "message"),
    [
        (None, [1, 2], "12 texts and 2 weights"),
        (None, [-1] * 12, "none negative"),
        (None, [0] * 12, "weight zero"),
        ({"liver": 2}, None, "Check class_weight against heart, lung"),
        ({"lung": "much"}, None, "numbers"),
        ("even", None, "class_weight"),
    ],
)
def test_mistakes_name_the_way_out(vocabulary, notes, class_weight, sample_weight, message):
    with pytest.raises(InputError, match=message):
        KernelClassifier(vocabulary, class_weight=class_weight).fit(*notes, sample_weight=sample_weight)
