import json

import numpy as np
import pytest

from medgraph import GraphClassifier, KernelClassifier, PrototypeClassifier, load_model
from medgraph.classify.operating_point import HeldOut, Target, threshold_for
from medgraph.errors import InputError

SIGNS = ["asthma", "cough", "pneumonia", "fever", "angina", "aspirin"]


def noisy(count, seed):
    """A fifth are cases, and no sign is sure: the usual threshold misses many of them."""
    random = np.random.default_rng(seed)
    cases = random.random(count) < 0.2
    chances = np.where(cases[:, None], [0.55, 0.6, 0.45, 0.5, 0.3, 0.3], [0.15, 0.25, 0.15, 0.4, 0.5, 0.5])
    present = random.random(chances.shape) < chances
    present[:, 3] |= ~present.any(axis=1)
    return [f"Day {seed}{at}: {', '.join(np.array(SIGNS)[row])}." for at, row in enumerate(present)], cases


@pytest.mark.parametrize("figure", ["sensitivity", "specificity", "precision"])
def test_a_target_holds_on_average_for_new_documents(figure):
    random = np.random.default_rng(0)

    def draw(count):
        truth = random.random(count) < 0.3
        return 1 / (1 + np.exp(1 - 2 * truth - random.normal(size=count))), truth

    new, truth = draw(50_000)
    reached = []
    for probability, own in (draw(300) for _ in range(150)):
        given = new >= threshold_for(Target(figure, 0.8), HeldOut(probability, own, own))
        reached.append(
            {"sensitivity": given[truth], "specificity": ~given[~truth], "precision": truth[given]}[
                figure
            ].mean()
        )
    assert 0.795 < np.mean(reached) < 0.83


def test_a_threshold_gives_up_nothing_for_nothing():
    truth = np.arange(200) < 100
    held_out = HeldOut(np.where(truth, 0.9, 0.1) + np.arange(200) / 10_000, truth, truth)
    for figure in ("sensitivity", "specificity", "precision"):
        assert threshold_for(Target(figure, 0.8), held_out) == pytest.approx(0.51, abs=0.01)


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize(
    "kind", [pytest.param(GraphClassifier, marks=pytest.mark.slow), KernelClassifier, PrototypeClassifier]
)
def test_the_model_keeps_its_threshold_and_says_what_it_costs(vocabulary, tmp_path, kind, several):
    (texts, cases), (new, truth) = noisy(400, 1), noisy(1500, 2)
    labels = [(["case"] if case else []) if several else ("case" if case else "other") for case in cases]
    estimator = kind(vocabulary, positive="Case", target="sensitivity=0.9").fit(texts, labels)
    estimator.save(tmp_path / "model")
    model = load_model(tmp_path / "model")
    answers = model.predict(new)
    given = np.array([answer in ("case", ["case"]) for answer in answers])
    assert given[truth].mean() > 0.85 and given[~truth].mean() < 0.75
    facts = model.facts
    assert facts["held_out_sensitivity"] >= 0.9 > facts["sensitivity_without_target"]
    assert facts["ppv_without_target"] > facts["held_out_ppv"] == pytest.approx(truth[given].mean(), abs=0.08)
    np.testing.assert_array_equal(given, model.predict_proba(new)[:, 0] >= facts["threshold"])
    assert list(estimator.predict(new)) == answers
    assert [why.labels if several else why.label for why in model.explain(new[:20])] == answers[:20]


@pytest.mark.parametrize("several", [False, True])
def test_a_document_below_the_threshold_gets_the_next_label(vocabulary, several):
    texts, cases = noisy(400, 1)
    labels = [
        "case" if case else "heart" if "angina" in text else "well"
        for text, case in zip(texts, cases, strict=True)
    ]
    estimator = KernelClassifier(vocabulary, positive="case", target="specificity=0.99")
    answers = estimator.fit(texts, [[label] for label in labels] if several else labels).model_.predict(texts)
    given = np.array(["case" in answer for answer in answers])
    assert all(answers) and given.any() and given[~cases].mean() <= 0.02


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"positive": "heart", "target": "sensitivity=95"}, "between 0 and 1"),
        ({"positive": "heart", "target": "recall=0.9"}, "Give sensitivity"),
        ({"target": "sensitivity=0.8"}, "--positive"),
        ({"positive": "heart"}, "--target"),
        ({"positive": "liver", "target": "sensitivity=0.8"}, "heart, lung"),
        (
            {"positive": "heart", "target": "sensitivity=0.95"},
            "at least 19 different documents with the label 'heart', and there are 6",
        ),
    ],
)
def test_mistakes_name_the_way_out(vocabulary, notes, settings, message):
    with pytest.raises(InputError, match=message):
        KernelClassifier(vocabulary, **settings).fit(*notes)


def test_a_target_out_of_reach_is_refused(vocabulary):
    texts, cases = noisy(200, 1)
    unreadable = [f"Day {at}" if at % 2 else text for at, text in enumerate(texts)]
    with pytest.raises(InputError, match="No threshold reaches sensitivity"):
        KernelClassifier(vocabulary, positive=True, target="sensitivity=0.9").fit(unreadable, cases)


def test_the_commands_take_a_target(workspace, cli, tmp_path):
    texts, cases = noisy(300, 1)
    rows = (f'"{text}",{"yes" if case else "no"}\n' for text, case in zip(texts, cases, strict=True))
    (path := tmp_path / "notes.csv").write_text("text,label\n" + "".join(rows))
    aim = "--method", "kernel", "--positive", "yes", "--target", "sensitivity=0.9"
    assert "ppv without target: " in cli("train", path, *aim, "-o", tmp_path / "model")
    model = workspace.train(path, "kernel", positive="yes", target="sensitivity=0.9")
    assert model.facts == load_model(tmp_path / "model").facts
    cli("evaluate", path, *aim, "-o", tmp_path / "figures.json")
    assert (
        json.loads((tmp_path / "figures.json").read_text())["methods"]["kernel"]["positive"]["sensitivity"]
        > 0.8
    )
