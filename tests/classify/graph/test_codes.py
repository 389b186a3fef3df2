"""Code sets, and many labels."""

import random
import tracemalloc

import numpy as np
import pytest

from medgraph import ExtractOptions, GraphClassifier, load_model
from medgraph.errors import InputError
from medgraph.ontology.code_set import CodeSet

SEEN, CATEGORIES = 150, 200


@pytest.fixture(scope="module")
def codes(world):
    """Each category has an unspecified and an acute code. The first has an inclusion term."""
    ids, names, terms, parents = [], [], [], []
    for number, disease in enumerate([each for own in world.diseases.values() for each in own][:CATEGORIES]):
        category = len(ids)
        ids += [f"X{number:03}", f"X{number:03}.9", f"X{number:03}.1"]
        names += [disease.title(), f"{disease.title()}, unspecified", f"Acute {disease}"]
        terms += [[], [f"{world.word()} (primary) NOS"], []]
        parents += [[], [category], [category]]
    return CodeSet("Made-up codes", ids, names, terms, parents)


def case(world, codes, chance, categories):
    """A text, and its codes without their dots."""
    sentences, labels = world.sentences(chance, 3), []
    *affirmed, denied = chance.sample(categories, 4)
    for category in affirmed:
        acute = chance.random() < 0.3
        sentences.append(f"Has {'acute ' * acute}{codes.names[3 * category].lower()}.")
        labels.append(codes.ids[3 * category + 1 + acute].replace(".", ""))
    sentences.append(f"Denies {codes.names[3 * denied].lower()}.")
    chance.shuffle(sentences)
    return " ".join(sentences), labels


@pytest.fixture(scope="module")
def cases(world, codes):
    chance = random.Random(0)
    found = [case(world, codes, chance, range(SEEN)) for _ in range(250)]
    found += [(f"{text} Needs an interpreter.", [*labels, "local-1"]) for text, labels in found[:8]]
    return found[8:]


@pytest.fixture(scope="module")
def model(world, codes, cases, tmp_path_factory):
    path = tmp_path_factory.mktemp("codes") / "model"
    GraphClassifier(world.vocabulary, codes=codes).fit(*zip(*cases, strict=True)).save(path)
    return load_model(path)


def micro_f1(model, documents):
    texts, truth = zip(*documents, strict=True)
    given = [{label.replace(".", "") for label in own} for own in model.predict(texts)]
    hits = sum(len(own & set(right)) for own, right in zip(given, truth, strict=True))
    return 2 * hits / (sum(map(len, given)) + sum(map(len, truth)))


@pytest.mark.parametrize("categories", [range(SEEN), range(SEEN, CATEGORIES)], ids=["seen", "never seen"])
def test_the_most_specific_affirmed_code_is_given(world, codes, model, categories):
    chance = random.Random(1)
    assert micro_f1(model, [case(world, codes, chance, categories) for _ in range(50)]) >= 0.95


def test_codes_are_given_with_no_labelled_document(world, codes):
    chance, model = random.Random(1), GraphClassifier(world.vocabulary, codes=codes).fit([]).model_
    assert micro_f1(model, [case(world, codes, chance, range(CATEGORIES)) for _ in range(50)]) >= 0.9
    assert model.predict(["Nothing to see.", ""]) == [[], []]


def test_predictions_carry_the_name_and_an_inclusion_term_finds_its_code(codes, model):
    code = codes.find("X1999")
    (row,) = model.classify([f"Has {codes.terms[code][0].split()[0]}."], top=1)
    assert (row["labels"], row["names"]) == (["X199.9"], [codes.names[code]])
    assert row["top"] == [
        {"label": "X199.9", "name": codes.names[code], "probability": row["probability"][0]}
    ]


def test_a_label_outside_the_set_is_counted_and_learned(world, codes, cases, model, messages):
    (row,) = model.classify([f"{cases[0][0]} Needs an interpreter."])
    assert row["names"][row["labels"].index("local-1")] is None
    GraphClassifier(world.vocabulary, codes=codes).fit(["Cough.", "Fever."], [["X0009"], ["local-1"]])
    assert "1 of 2 labels are not codes of Made-up codes, such as 'local-1'" in messages.text
    with pytest.raises(InputError, match="None of the labels"):
        GraphClassifier(world.vocabulary, codes=codes).fit(["Cough.", "Fever."], [["a"], ["b"]])


def test_every_label_has_its_sentence_and_shares_that_add_up(world, codes, model):
    chance = random.Random(2)
    texts = [case(world, codes, chance, range(CATEGORIES))[0] for _ in range(10)]
    for why, row, scores in zip(
        model.explain(texts), model.classify(texts), model.scores(texts)[0], strict=True
    ):
        assert [reason.label for reason in why.reasons] == row["labels"] != []
        for reason in why.reasons:
            disease = codes.names[codes.roll_up(codes.find(reason.label), 1)[0]].lower()
            assert reason.sentence.startswith("Has ") and disease in reason.sentence
            assert reason.evidence[0].name in (disease, "acute")
            total = sum(each.share for each in reason.evidence)
            assert total == pytest.approx(scores[model.classes.index(reason.label)], abs=1e-3)
        assert sum(each.runner_up_share for each in why.evidence) == pytest.approx(
            why.runner_up_score, abs=1e-3
        )


def test_a_code_that_nothing_points_to_can_be_asked_about(model):
    (why,) = model.explain(["Nothing to see."], "x1999")
    assert (why.label, why.probability, why.sentence) == ("X199.9", 0, None)
    assert [each.share for each in why.main_evidence() if each.share] == [why.score]
    with pytest.raises(InputError, match=r"no label 'Y'.* and 561 more"):
        model.explain([""], "Y")


def test_a_dropped_section_gives_no_code(world, codes):
    estimator = GraphClassifier(
        world.vocabulary, codes=codes, extract=ExtractOptions(drop_sections=["diagnosis"])
    )
    text = f"HISTORY: Has {codes.names[0]}.\nDIAGNOSIS: {codes.names[3]}."
    assert estimator.fit([]).predict([text]) == [["X000.9"]]


def test_without_a_code_set_or_any_concept_words_are_enough(vocabulary, world, codes, cases):
    chance = random.Random(1)
    model = GraphClassifier(vocabulary).fit(*zip(*cases, strict=True)).model_
    assert micro_f1(model, [case(world, codes, chance, range(SEEN)) for _ in range(50)]) >= 0.65


@pytest.mark.parametrize("documents", [0, 5])
def test_references_describe_hundreds_of_classes(world, documents):
    chance = random.Random(0)
    own = {f"class {number}": [world.word(), world.word()] for number in range(200)}
    references = {
        label: f"{world.sentences(chance, 1)[0]} About {one} and {other}."
        for label, (one, other) in own.items()
    }
    labels = list(own)[:40] * documents
    texts = [f"{world.sentences(chance, 1)[0]} Has {own[label][0]}." for label in labels]
    estimator = GraphClassifier(world.vocabulary, references=references).fit(texts, labels)
    assert estimator.score([f"Has {other}." for _, other in own.values()], list(own)) >= 0.95


def peak_memory_for(world, classes):
    chance, own = random.Random(0), [world.word() for _ in range(classes)]

    def documents(labels):
        return [f"{world.sentences(chance, 1)[0]} Has {own[label]}." for label in labels]

    labels = list(range(classes)) * 3
    texts = documents(labels)
    tracemalloc.start()
    try:
        estimator = GraphClassifier(world.vocabulary).fit(texts, labels)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert estimator.score(documents(range(200)), range(200)) >= 0.95
    np.testing.assert_allclose(estimator.predict_proba([*documents([7]), ""]).sum(axis=1), 1)
    return peak


@pytest.mark.slow
def test_memory_grows_with_the_documents_and_not_with_documents_by_classes(world):
    assert peak_memory_for(world, 2500) < 2.2 * peak_memory_for(world, 1250)
