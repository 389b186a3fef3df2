"""Labels that one sentence decides."""

import random

import numpy as np
import pytest

from medgraph import GraphClassifier, load_model

FORMS = {
    "two classes": ("yes", "no", None),
    "one class or none": (["case"], [], None),
    "anchor": ("yes", "no", "anchors"),
    "references": ("yes", "no", "references"),
}


def note(world, chance, sentence="", length=12):
    """It always has other diseases, affirmed and denied."""
    others = chance.sample(world.diseases["beta"], 4)
    sentences = [
        *world.sentences(chance, length),
        *(f"Has {each}." for each in others[1:]),
        f"Denies {others[0]}.",
        sentence,
    ]
    chance.shuffle(sentences)
    return " ".join(sentences)


@pytest.fixture(scope="module", params=FORMS)
def phenotype(request, world):
    """A model whose training notes only ever affirm the disease, its positive answer, and the disease."""
    (present, absent, knowledge), chance, disease = (
        FORMS[request.param],
        random.Random(0),
        world.diseases["alpha"][0],
    )
    texts = [note(world, chance, f"Has {disease}.") for _ in range(30)] + [
        note(world, chance) for _ in range(270)
    ]
    given = {
        "anchors": {"yes": disease},
        "references": {"yes": f"People with {disease} need care.", "no": "A healthy person."},
    }
    estimator = GraphClassifier(world.vocabulary, **({knowledge: given[knowledge]} if knowledge else {}))
    return estimator.fit(texts, [present] * 30 + [absent] * 270).model_, present, disease


def share_found(world, phenotype, sentence):
    model, present, disease = phenotype
    chance, sentence = random.Random(1), sentence.format(disease)
    notes = [note(world, chance, length=60) for _ in range(50)]
    texts = [f"{sentence} {each}" for each in notes] + [f"{each} {sentence}" for each in notes]
    return np.mean([answer == present for answer in model.predict(texts)])


@pytest.mark.parametrize("sentence", ["The patient has {}.", "History of {}."])
def test_one_affirming_sentence_decides_a_long_note(world, phenotype, sentence):
    assert share_found(world, phenotype, sentence) >= 0.9


@pytest.mark.parametrize("sentence", ["", "Denies {}.", "Her mother has {}.", "Return if {} develops."])
def test_a_denial_a_relative_or_a_condition_does_not(world, phenotype, sentence):
    assert share_found(world, phenotype, sentence) <= 0.03
    model, present, disease = phenotype
    assert model.predict([sentence.format(disease)]) != [present]


def test_the_reason_is_the_affirming_sentence(world, phenotype, tmp_path):
    model, _, disease = phenotype
    model.save(tmp_path / "model")
    text = f"Her mother has {disease}. {note(world, random.Random(2))} Diagnosis of {disease} today. Plan of care."
    (why,) = load_model(tmp_path / "model").explain([text])
    (reason,) = why.reasons
    assert (
        why.sentence
        == reason.sentence
        == text[slice(*reason.sentence_span)]
        == f"Diagnosis of {disease} today."
    )
    assert (why.evidence[0].name, why.evidence[0].affirmed) == (disease, True)
    assert why.evidence[0].spans == [(text.rindex(disease), text.rindex(disease) + len(disease))]
    assert not {"of", "the"} & {each.name for each in why.evidence}
    for own in (why, reason):
        assert sum(each.share for each in own.evidence) == pytest.approx(own.score, abs=1e-3)
    assert why.score == pytest.approx(model.scores([text])[0].max(), abs=1e-4)


def test_a_denial_counts_where_the_data_shows_it(world):
    """As where coders also code what was ruled out."""
    chance, diseases = random.Random(0), world.diseases["alpha"][:20]
    labels = [[chance.choice(diseases[1:])] for _ in range(200)] + [[diseases[0]]] * 5
    texts = [
        note(world, chance, f"{'Denies' if at < 100 else 'Has'} {own[0]}.", 3)
        for at, own in enumerate(labels)
    ]
    texts, labels = texts + [note(world, chance, length=3) for _ in range(50)], labels + [[]] * 50
    model = GraphClassifier(world.vocabulary).fit(texts, labels).model_
    new = [note(world, chance, f"{opening} {diseases[0]}.", 3) for opening in ("Denies", "Her mother has")]
    assert model.predict(new) == [[diseases[0]], []]


@pytest.mark.parametrize("borne_out", [True, False])
def test_a_label_that_is_a_concept_takes_its_descendants_as_far_as_the_data_bears_out(world, borne_out):
    chance, texts, labels = random.Random(0), [], []
    for system in ("alpha", "gamma", "delta"):
        name = world.branches[system]
        texts += [note(world, chance, f"Has {name}.", 3) for _ in range(10)]
        labels += [[name]] * 10
        if system != "alpha":  # so that alpha can only learn from the others what a descendant is worth
            texts += [note(world, chance, f"Has {each}.", 3) for each in world.diseases[system][:30]]
            labels += [[name] if borne_out else []] * 30
    texts, labels = texts + [note(world, chance, length=3) for _ in range(60)], labels + [[]] * 60
    model = GraphClassifier(world.vocabulary).fit(texts, labels).model_
    system = "alpha" if borne_out else "gamma"
    disease, branch = world.diseases[system][-1], world.branches[system]  # one that no training note has
    (why,) = model.explain([note(world, chance, f"Has {disease}.", 3)])
    assert why.labels == ([branch] if borne_out else [])
    if borne_out:
        assert why.evidence[0].route == f"{disease} > {branch}"


def test_a_large_corpus_finds_its_triggers_in_a_sample(world, monkeypatch):
    monkeypatch.setattr("medgraph.classify.core.training_set._ENOUGH_TO_CHOOSE", 100)
    monkeypatch.setattr("medgraph.classify.core.training_set._ENOUGH_HELD_OUT", 60)
    chance, disease = random.Random(0), world.diseases["alpha"][0]
    labels = [["case"], [], []] * 150
    texts = [note(world, chance, f"Has {disease}." if own else "") for own in labels]
    model = GraphClassifier(world.vocabulary).fit(texts, labels).model_
    assert model.scorer.evidence.experience.counts.documents[0] <= 190
    assert share_found(world, (model, ["case"], disease), "Has {}.") >= 0.9
    assert share_found(world, (model, ["case"], disease), "Denies {}.") <= 0.03
