"""The model-written sentences of assertions.txt, against MeSH.

A name must be found with exactly its marks: `-` negated, `~` a relative's, `?` uncertain, `>` hypothetical
and `<` historical. With `!` it must be absent.
"""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medgraph.extract.flags import FLAGS
from medgraph.extract.text.language import phrases, read_rules

CASES = Path(__file__).with_name("assertions.txt").read_text("utf-8").splitlines()
MARKS = {"negated": "-", "family": "~", "uncertain": "?", "hypothetical": ">", "historical": "<"}


def marked(mentions):
    return ["".join(mark for flag, mark in MARKS.items() if each[flag]) + each["name"] for each in mentions]


def parse(case):
    text, expected = case.replace("\\n", "\n").replace("\\t", "\t").split(" => ")
    return text, expected.split("; ")


@pytest.mark.parametrize("case", CASES)
def test_sentence(mesh, case):
    text, expected = parse(case)
    (mentions,) = mesh.extract([text])
    for name in expected:
        if name.startswith("!"):
            assert name[1:] not in [mention["name"] for mention in mentions]
        else:
            assert name in marked(mentions)


def test_no_cue_reaches_into_another_document(mesh):
    edges = [
        "No",
        "Denies:",
        "(-)",
        "[ ]",
        "?",
        "If",
        "Family history:",
        "resolved",
        ": no",
        "-ve",
        "",
        "[ ] Yes [x] No",
    ]
    texts = [parse(case)[0] for case in CASES] + [text for edge in edges for text in ("gout", edge, "gout")]
    assert mesh.extract(texts) == [mesh.extract([text])[0] for text in texts]


@pytest.mark.parametrize(
    ("kind", "flag", "sentence"),
    [
        ("negated_after", "negated", "Gout {}."),
        ("negated_after_list", "negated", "Gout and acne {}."),
        ("negated_outcome", "negated", "Gout {}."),
        ("family_before", "family", "{} gout."),
        ("family_after", "family", "Gout {}."),
        ("uncertain_before", "uncertain", "{} gout."),
        ("uncertain_after", "uncertain", "Gout {}."),
        ("uncertain_either_way", "uncertain", "Gout {}."),
        ("uncertain_either_way", "uncertain", "It {} gout."),
        ("condition", "hypothetical", "{} gout."),
        ("risk", "hypothetical", "{} gout."),
        ("purpose_before", "hypothetical", "{} gout."),
        ("historical_before", "historical", "{} gout."),
        ("historical_after", "historical", "Gout {}."),
    ],
)
def test_every_listed_cue_sets_its_flag(mesh, kind, flag, sentence):
    texts = [sentence.format(cue) for cue in phrases(read_rules("context")["cues"][kind])]
    found = zip(texts, mesh.extract(texts), strict=True)
    assert not [text for text, mentions in found if not any(m[flag] for m in mentions if m["name"] == "Gout")]


def test_each_flag_quotes_its_cue(mesh):
    (mentions,) = mesh.extract(["(-) fever. Aunt has gout. ?Sepsis. Call if syncope. H/o asthma."])
    by_name = {mention["name"]: mention for mention in mentions}
    names = ["Fever", "Gout", "Sepsis", "Syncope", "Asthma"]
    cues = [by_name[name][flag.cue_field] for name, flag in zip(names, FLAGS, strict=True)]
    assert cues == ["(-)", "Aunt", "?", "if", "H/o"]


def test_the_channels_share_out_the_mentions(mesh):
    counted = mesh.read(["No family history of gout. Risk of possible sepsis. Prior stroke. Aunt had acne."])
    totals = {name: int(chosen.sum()) for name, chosen in counted.channels().items() if name != "opening"}
    assert totals == {
        "count": 1,
        "negated": 1,
        "family": 1,
        "uncertain": 0,
        "hypothetical": 1,
        "historical": 1,
    }


WORDS = "gout fever No no not if the her Mother resolved history of in 1998 should occur risks including Yes ve x free"
PUNCTUATION = [*" \n\t,.:;?-+()[]|☐☒", "\n\n", "(-)", "[ ]", "FAMILY HISTORY:", "PMH:"]
SCRAPS = st.lists(st.sampled_from([f"{word} " for word in WORDS.split()] + PUNCTUATION), max_size=12).map(
    "".join
)


@settings(max_examples=150)
@given(st.lists(SCRAPS, max_size=4))
@pytest.mark.slow
def test_any_scraps_read_alike_alone_and_in_a_batch(mesh, texts):
    assert mesh.extract(texts) == [mesh.extract([text])[0] for text in texts]
    alone = [mesh.read([text]).flagged_words() for text in texts]
    for name, together in mesh.read(texts).flagged_words().items():
        assert together.tolist() == [flagged for own in alone for flagged in own[name].tolist()]
