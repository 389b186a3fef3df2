"""Model-written sentences, with all the concepts that the default vocabulary must and must not find in them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medgraph import ExtractOptions, Extractor, Vocabulary, load_vocabulary
from medgraph.errors import InputError
from medgraph.extract.vocabulary.vocabulary import Overlay

SENSES = """
CT shows a large PE. => Pulmonary Embolism
No PE or DVT. => Pulmonary Embolism
She has PE tubes. => !Pulmonary Embolism
He likes PE and math. => !Pulmonary Embolism
PE: chest clear. => !Pulmonary Embolism
Pulmonary embolism last year. The weather was fine for many weeks after that, and so was her mood. The PE. => Pulmonary Embolism
Gout, RA, asthma. => Arthritis, Rheumatoid
Sats 97% on RA, MAP 70. => Arterial Pressure; !Arthritis, Rheumatoid; !Map
The RA and RV are dilated. => Heart Atria; !Arthritis, Rheumatoid
Pt c/o CP, SOB. => Chest Pain; !Cerebral Palsy
A child with spastic CP. => Cerebral Palsy; !Chest Pain
MS Contin 15 mg. => Morphine; !Multiple Sclerosis
MS. SMITH CAME TODAY. => !Multiple Sclerosis
ASA class II. => !Aspirin
Continue ASA 81 mg. => Aspirin
The PDA arises from the RCA. => !Ductus Arteriosus, Patent
Na 131, K 5.9, Cr 2.1, Ca 2.9, Mg 1.8, PT 14. => Sodium; Potassium; Creatinine; Calcium; Magnesium; Prothrombin Time
METFORMIN 500 MG 2 TIMES A DAY. => !Magnesium
Hgb 9, ALT 80, BNP 900. => Hemoglobins; Alanine Transaminase; Natriuretic Peptide, Brain
Closed with a running stitch. => !Running
He smokes a pack a day. => Smoking; !Smoke
The polyp was removed with a snare. => !SNARE Proteins
The lead was placed in the ventricle. => !Lead
Referred to Dr Hodgkin. => !Hodgkin Disease
"""
PARAPHRASES = """
The nails were hypoplastic. => Small nail
Uterus enlargement. => Enlarged uterus
The heart size is mildly enlarged. => Cardiomegaly
The heart is not enlarged. => !Cardiomegaly
Pain in his left shoulder. => Shoulder Pain
Pain in the chest tube. => !Chest Pain
Known arterial pulmonary hypertension. => Pulmonary Arterial Hypertension
Secondary to hypertension. => Hypertension
The patient was discharged with a feeding tube. => !Patient Discharge; !Tube feeding
Swab grew K.pneumoniae and S. aureus. => Klebsiella pneumoniae; Staphylococcus aureus; !Pneumonia
Blood grew L. monocytogenes. => Listeria monocytogenes
Chronic kidney disease stage 3. => Stage 3 chronic kidney disease
She was ataxic. => Ataxia
Pain in the hips, knees and ankles. => Hip pain; Ankle pain
The patient was transported. => !Transportation of Patients
Tortuosity of the thoracic aorta. => Aortic tortuosity
A liver lesion and a lump. => Liver lesion; Mass
"""


def names(extractor, text):
    return [mention["name"] for mention in extractor.extract([text])[0]]


@pytest.mark.parametrize("case", (SENSES + PARAPHRASES).replace("\n\n", "\n").strip().splitlines())
def test_sentence(clinical, case):
    text, expected = case.split(" => ")
    found = names(clinical, text)
    for name in expected.split("; "):
        assert (name.removeprefix("!") in found) != name.startswith("!"), found


def test_a_drug_is_found_without_its_salt(mesh):
    assert names(mesh, "Vecuronium and imatinib.") == ["Vecuronium Bromide", "Imatinib Mesylate"]


def test_the_users_own_meaning_needs_no_support(mesh, tmp_path):
    curated = Vocabulary(mesh.vocabulary.index, Overlay(synonyms=[["PE", "D010996"]]))
    assert names(Extractor(curated), "A large PE.") == ["Pleural Effusion"]
    listed = Extractor(mesh.vocabulary, ExtractOptions(short_forms={"PE": "pleural effusion"}))
    assert names(listed, "PE.") == ["Pleural Effusion"]
    (tmp_path / "terms.csv").write_text("id,name,synonyms,types\n1,Risk assessment,RA,form\n")
    assert names(Extractor(load_vocabulary(tmp_path / "terms.csv")), "RA done.") == ["Risk assessment"]


def test_a_blocked_wording_does_not_return_as_a_paraphrase(mesh):
    blocked = Vocabulary(mesh.vocabulary.index, Overlay(blocked=["heart failure"]))
    assert names(Extractor(blocked), "Heart failure.") == ["Heart"]


@pytest.mark.parametrize("term", ["vitamin B(6)", "vitamin B[6]", "(insulin) resistance", "poly(A)"])
def test_brackets_stay_whole(mesh, term):
    curated = Vocabulary(mesh.vocabulary.index, Overlay(synonyms=[[term, "D025101"]]))
    ((mention,),) = Extractor(curated).extract([f"(Low {term})."])
    assert mention["text"] == term


@pytest.fixture(scope="module")
def nested(mesh):
    return Extractor(mesh.vocabulary, ExtractOptions(nested=True))


def test_nested_terms_follow_the_outer_one_and_share_its_flags(nested):
    (mentions,) = nested.extract(["Chest pain: no. Non-Hodgkin lymphoma."])
    assert [(mention["text"], mention["negated"]) for mention in mentions] == [
        ("Chest pain", True),
        ("Chest", True),
        ("pain", True),
        ("Non-Hodgkin lymphoma", False),
        ("lymphoma", False),
    ]


def test_quickumls_has_no_nested_terms():
    with pytest.raises(InputError, match="built-in"):
        ExtractOptions(nested=True, engine="quickumls")


WORDS = [
    "heart",
    "failure",
    "of",
    "the",
    "left",
    "pain",
    "chest",
    "and",
    "PE",
    "no",
    "enlarged",
    ",",
    ".",
    "(",
    ")",
]


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join), min_size=1, max_size=3))
def test_nesting_only_adds_and_batches_do_not_matter(mesh, nested, texts):
    for text, plain, all_terms in zip(texts, mesh.extract(texts), nested.extract(texts), strict=True):
        assert [mention for mention in all_terms if mention in plain] == plain == mesh.extract([text])[0]
        for inner in all_terms:
            assert any(outer["start"] <= inner["start"] and inner["end"] <= outer["end"] for outer in plain)


def test_a_small_table_keeps_its_everyday_words(tmp_path):
    (tmp_path / "terms.csv").write_text("id,name\n1,frequency\n2,lead\n")
    assert names(Extractor(load_vocabulary(tmp_path / "terms.csv")), "Frequency, a lead.") == [
        "frequency",
        "lead",
    ]


def test_a_finding_falls_back_on_the_nearest_concept_only_where_it_has_none(mesh, clinical):
    assert (names(mesh, "Osteopenia."), names(clinical, "Osteopenia.")) == (
        ["Bone Diseases, Metabolic"],
        ["Osteopenia"],
    )
