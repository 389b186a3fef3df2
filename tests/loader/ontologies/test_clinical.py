"""The default vocabulary, built from the real sources."""

import numpy as np
import pytest

from medgraph import settings


def named(extractor, text):
    return [mention["name"] for mention in extractor.extract([text])[0]]


def ancestors(vocabulary, term):
    return vocabulary.names(vocabulary.hierarchy.ancestors(np.array([vocabulary.require(term)]))[1])


@pytest.mark.parametrize(
    ("text", "name", "ancestor"),
    [
        ("palpitations", "Palpitations", "Cardiovascular Diseases"),
        ("night sweats", "Night sweats", "Signs and Symptoms"),
        ("acute pancreatitis", "Acute pancreatitis", "Pancreatitis"),
        ("recurrent UTI", "Urinary Tract Infections", "Infections"),
        ("Zetia", "Ezetimibe", "Azetidines"),
        ("Percocet", "Percocet", "Oxycodone"),
    ],
)
def test_added_terms_hang_under_mesh(clinical, text, name, ancestor):
    assert named(clinical, text) == [name]
    assert ancestor in ancestors(clinical.vocabulary, text)


def test_mesh_keeps_its_names_and_parents(clinical, mesh):
    sample = np.random.default_rng(0).choice(len(mesh.vocabulary), 3000)
    same = clinical.vocabulary.numbers(mesh.vocabulary.ids(sample))
    assert clinical.vocabulary.names(same) == mesh.vocabulary.names(sample)
    parents = [
        each.ids(each.hierarchy.parents(concepts)[1])
        for each, concepts in ((mesh.vocabulary, sample), (clinical.vocabulary, same))
    ]
    assert parents[0] == parents[1]
    assert named(mesh, "Palpitations on Zetia.") == []


def test_every_added_concept_has_a_parent_and_a_type(clinical, mesh):
    vocabulary = clinical.vocabulary
    added = np.flatnonzero(mesh.vocabulary.numbers(vocabulary.ids(np.arange(len(vocabulary)))) < 0)
    assert len(added) > 25_000
    assert np.diff(vocabulary.hierarchy.offsets)[added].min() > 0
    assert (vocabulary.of_types(["disease"]) ^ vocabulary.of_types(["chemical"]))[added].mean() > 0.99


def test_initials_in_lower_case_and_loose_synonyms_are_no_terms(clinical):
    assert (
        named(clinical, "She gave a soft, sterile dish. Did he ever read? Cutting, no acute cardiopulmonary.")
        == []
    )


@pytest.mark.parametrize("code", ["ICD10CM:J45", "UMLS:C0004096", "HP:0002099", "MONDO:0004979"])
def test_cross_references_are_codes(clinical, code):
    assert "Asthma" in clinical.vocabulary.names(clinical.vocabulary.concepts_with_code(code))


def test_each_added_term_keeps_its_source(clinical):
    rows = (settings.cache() / "clinical" / "term_sources.tsv").read_text("utf-8").splitlines()
    assert {"HP:0001962\tPalpitations\tHPO", "D000069438\tZetia\tFDA UNII"} <= set(rows)


def test_filler(clinical, mesh):
    for vocabulary in (clinical.vocabulary, mesh.vocabulary):
        terms = ["Patients", "History", "Time", "Review", "Asthma", "Smoking", "Newborn", "Catheters"]
        assert vocabulary.is_filler(list(map(vocabulary.require, terms))).tolist() == [True] * 4 + [False] * 4
