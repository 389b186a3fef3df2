import pytest

from medgraph import Extractor
from medgraph.curation.learning import learn_terms

DISEASES = {"kidney": "D007674", "liver": "D008107", "lung": "D008171", "skin": "D012871"}


def annotated(text, *concepts):
    return text, [(0, len(text), list(concepts))]


def names(vocabulary, documents, text):
    taught = learn_terms(vocabulary, documents).applied_to(vocabulary)
    return [mention["name"] for mention in Extractor(taught).extract([text])[0]]


@pytest.mark.slow
def test_a_habit_of_wording_is_carried_to_other_organs(mesh):
    documents = [annotated(f"{organ} mischief", concept) for organ, concept in DISEASES.items()]
    documents.append(annotated("bone disease", "D001847"))
    assert names(mesh.vocabulary, documents, "Bone mischief.") == ["Bone Diseases"]
    assert "Bone Diseases" not in names(mesh.vocabulary, documents[2:], "Bone mischief.")


def test_a_term_is_blocked_only_if_it_is_passed_over_repeatedly(mesh):
    documents = [annotated("pyrexia", "D005334"), ("fever", [])]
    assert names(mesh.vocabulary, documents, "fever") == ["Fever"]
    assert names(mesh.vocabulary, [*documents, ("fever", [])], "fever") == []


def test_no_documents_teach_nothing(mesh):
    assert names(mesh.vocabulary, [("", [])], "fever") == ["Fever"]
