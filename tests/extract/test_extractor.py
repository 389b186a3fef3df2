import pickle
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medgraph import ExtractOptions, Extractor, Vocabulary
from medgraph._util.texts import LONGEST_TEXT
from medgraph.curation.learning import learn_terms
from medgraph.errors import InputError
from medgraph.extract.vocabulary.vocabulary import Overlay
from medgraph.ontology.records import ConceptRecord, Ontology, Source

PIECES = [
    "heart",
    "failure",
    "Asthma",
    "no",
    "MS",
    "(MS)",
    "mitral stenosis",
    "of",
    "and",
    "cancer",
    "lung",
    "mother",
    "DIAGNOSIS",
]
PIECES += [" ", " ", " ", ", ", ". ", ": ", "\n", "-", "'s", "negative", "was ruled out", "é", "😀", "\0"]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)


def concepts(vocabulary, text, **options):
    return [
        mention["concept"] for mention in Extractor(vocabulary, ExtractOptions(**options)).extract([text])[0]
    ]


def vocabulary_of(*records):
    return Vocabulary.from_ontology(
        Ontology.from_records(Source("test"), [ConceptRecord(*record) for record in records])
    )


@given(st.lists(texts, max_size=5))
def test_offsets_point_into_the_text_whatever_the_batch(mesh, batch):
    for text, mentions in zip(batch, mesh.extract(batch), strict=True):
        assert all(text[mention["start"] : mention["end"]] == mention["text"] for mention in mentions)
        assert all(one["end"] <= other["start"] for one, other in pairwise(mentions))
        assert mentions == mesh.extract([text])[0]


@given(st.text())
def test_any_unicode_before_a_term(mesh, noise):
    last = mesh.extract([f"{noise}. Pneumothorax"])[0][-1]
    assert (last["start"], last["name"]) == (len(noise) + 2, "Pneumothorax")


def test_an_ambiguous_term_ignores_the_order_of_rows():
    records = [
        ("B", "Cold weather", ["chill"]),
        ("A", "Common cold", ["chill"], ["V"]),
        ("V", "Viral illness"),
        ("W", "Winter storm", [], ["B"]),
    ]
    for rows in (records, records[::-1]):
        vocabulary = vocabulary_of(*rows)
        assert concepts(vocabulary, "A chill.") == ["A"]
        assert concepts(vocabulary, "A chill in the winter storm.") == ["B", "W"]


def test_types_filter_mentions_and_spare_concepts_without_types(vocabulary):
    text = "Aspirin for angina in hospital"
    assert concepts(vocabulary, text) == ["M1", "D5", "N1"]
    assert concepts(vocabulary, text, types=["medical"]) == ["M1", "D5"]
    assert concepts(vocabulary, text, types="disease") == ["D5"]
    assert concepts(vocabulary_of(("X", "Angina")), text, types=["chemical"]) == ["X"]
    with pytest.raises(InputError, match="not a semantic type"):
        concepts(vocabulary, text, types=["diseases of note"])


def test_sections_can_be_kept_or_dropped(vocabulary):
    text = "HISTORY: cough\nDIAGNOSIS: asthma\nPLAN: albuterol"
    assert concepts(vocabulary, text, drop_sections=["Diagnosis"]) == ["D11", "M2"]
    assert concepts(vocabulary, text, keep_sections=["diagnosis"]) == ["D7"]


def test_own_short_forms(vocabulary):
    assert concepts(vocabulary, "Had an XHF.", short_forms={"XHF": "heart failure"}) == ["D3"]
    with pytest.raises(InputError, match="XHF"):
        concepts(vocabulary, "", short_forms={"XHF": "no such thing"})


def test_blocks_and_synonyms(vocabulary):
    overlay = Overlay(
        synonyms=[["Ab", "M2"], ["wheezy chest", "D7"]],
        blocked=["lobar pneumonia", "cough drops"],
        blocked_branches=["M0"],
    )
    edited = Vocabulary(vocabulary.index, overlay)
    assert concepts(edited, "Lobar pneumonia, cough drops, a wheezy chest, aspirin, ab, Ab.") == [
        "D8",
        "D7",
        "M2",
    ]


def test_learning_blocks_only_annotated_kinds(vocabulary):
    text = "A ticker fit and fever; aspirin given."
    lesson = learn_terms(vocabulary, [(text, [(2, 12, ["D2"]), (32, 37, ["Z9"])])] * 2)
    assert (lesson.synonyms, lesson.blocked, lesson.unknown_ids) == ([("ticker fit", "D2")], ["fever"], 1)
    assert concepts(lesson.applied_to(vocabulary), text) == ["D2", "M1"]


def test_bad_texts_are_refused(vocabulary):
    extractor = pickle.loads(pickle.dumps(Extractor(vocabulary)))
    assert extractor.extract([None, ""]) == [[], []]
    for wrong, message in (
        ("one text", "several texts"),
        ([3], "type int"),
        (["x" * (LONGEST_TEXT + 1)], "longer than"),
    ):
        with pytest.raises(InputError, match=message):
            extractor.extract(wrong)


@pytest.mark.slow
def test_batches_in_threads_give_what_each_text_gives_alone(mesh, notes):
    texts = [f"{text} word{number} " * 300 for number, text in enumerate(notes[0] * 20)]
    assert sum(map(len, texts)) > 3_000_000
    assert mesh.extract(texts) == [mesh.extract([text])[0] for text in texts]
