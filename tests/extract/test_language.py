"""The model-written sentences of sentences.txt, against MeSH.

A name must be found and affirmed; `-` marks it negated, `~` a relative's, `?` uncertain and `!` absent.
"""

from pathlib import Path

import numpy as np
import pytest

from medgraph import Extractor, Vocabulary
from medgraph.extract.text.language import phrases, read_rules
from medgraph.extract.vocabulary.vocabulary import Overlay

CASES = Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines()


def mark(mention):
    return "-" if mention["negated"] else "~" if mention["family"] else "?" if mention["uncertain"] else ""


@pytest.mark.parametrize("case", CASES)
def test_sentence(mesh, case):
    text, expected = case.replace("\\n", "\n").split(" => ")
    (mentions,) = mesh.extract([text])
    for name in expected.split("; "):
        if name.startswith("!"):
            assert name[1:] not in [mention["name"] for mention in mentions]
        else:
            assert name in [mark(mention) + mention["name"] for mention in mentions]


def test_cues_and_candidates_are_kept(mesh):
    fever, gout, sclerosis = mesh.extract(["Denies fever. Her aunt has gout. Suspected MS."])[0]
    assert (fever["cue"], gout["family_cue"], sclerosis["uncertain_cue"]) == ("Denies", "aunt", "Suspected")
    assert sclerosis["candidates"] == ["D008946"]


def test_a_definition_stays_in_its_document(mesh):
    _, (second,) = mesh.extract(["Pleural effusion (PE).", "Known PE."])
    assert second["name"] == "Pulmonary Embolism"


@pytest.mark.parametrize("between", ["\n", " ,", ". "])
def test_sections(mesh, between):
    parts = [
        "Gout",
        "PAST MEDICAL HISTORY: asthma",
        "REVIEW OF SYSTEMS:",
        "GI: nausea",
        "Final diagnosis: sepsis",
    ]
    sections = {mention["name"]: mention["section"] for mention in mesh.extract([between.join(parts)])[0]}
    expected = {"Gout": None, "Asthma": "history", "Nausea": "review_of_systems", "Sepsis": "diagnosis"}
    assert sections.items() >= expected.items()


def test_every_cue_that_looks_ahead_negates_also_after_a_verb(mesh):
    cues = phrases(read_rules("context")["cues"]["negated_before"])
    texts = [f"It {verb} {cue} gout." for cue in cues for verb in ("", "was", "were all")]
    found = zip(texts, mesh.extract(texts), strict=True)
    assert not [text for text, mentions in found if not mentions[-1]["negated"]]


def test_a_synonym_outranks_the_built_in_blocks_and_yields_to_a_block(mesh):
    def names(**edits):
        (mentions,) = Extractor(Vocabulary(mesh.vocabulary.index, Overlay(**edits))).extract(["A rose."])
        return [mention["name"] for mention in mentions]

    assert names() == []
    assert names(synonyms=[["rose", "D004886"]]) == ["Erysipelas"]
    assert names(synonyms=[["rose", "D004886"]], blocked=["rose"]) == []


def test_words_lie_in_scopes_where_no_concept_is_found(mesh):
    reading = mesh.read(["No focal wibble or gout. Some wobble.", "FAMILY HISTORY: zorp."])
    words = np.array(reading.tokens.characters(reading.tokens.start, reading.tokens.end))
    flagged = {name: words[marks].tolist() for name, marks in reading.flagged_words().items()}
    assert flagged["negated"] == ["focal", "wibble", "or", "gout"]
    assert "zorp" in flagged["family"] and "wobble" not in flagged["family"]
    assert reading.sentence.tolist() == [0, 0, 0, 0, 0, 1, 1, 2, 2, 2]
