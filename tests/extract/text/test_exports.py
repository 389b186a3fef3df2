"""A note reads alike in every form that a system exports it in, with offsets into that form."""

import html
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medgraph.extract.flags import FLAGS
from medgraph.extract.text.exports import PlainTexts

NOTE = """\
HISTORY OF PRESENT ILLNESS: She was well until the spring, and there is no sign of Parkinson disease, \
atrial fibrillation, pleural effusion, chronic cough or heart failure. She has Sjögren's syndrome & gout. She \
denies any recent episodes of chest pain, marked dizziness, sudden syncope, severe-sounding nausea or vomiting.
FAMILY HISTORY:
Breast cancer
Glaucoma
MEDICATIONS: Aspirin, and morphine p.r.n. pain.
PLAN: She is to return if she should have any further trouble with fever, shaking chills, abdominal pain, \
watery diarrhea or jaundice. Pneumonia cannot be excluded."""


def wrap(text, width):
    return "\n".join(textwrap.fill(line, width) for line in text.split("\n"))


FORMS = {
    **{f"wrapped at {width}": wrap(NOTE, width) for width in range(44, 100, 7)},
    **{f"capitals at {width}": wrap(NOTE.upper(), width) for width in range(44, 100, 7)},
    "double-spaced": wrap(NOTE, 60).replace("\n", "\r\n\r\n"),
    "padded": "\n".join(line.ljust(80) for line in wrap(NOTE, 60).split("\n")),
    "returns": NOTE.replace("\n", "\r"),
    "spreadsheet": NOTE.replace("\n", "_x000D_\n"),
    "literal": NOTE.replace("\n", "\\r\\n"),
    "HL7": wrap(NOTE, 65).replace("\n", "\\.br\\").replace("&", "\\T\\"),
    "HTML": "<html><head><title>Asthma</title></head><!-- acne --><body>"
    + html.escape(NOTE)
    .replace("ö", "&ouml;")
    .replace("\n", "<br />\n")
    .replace("heart f", "<b>heart</b>&nbsp;f"),
    "paragraphs": "".join(f'<p class="asthma">{line}</p>' for line in NOTE.split("\n")),
    "RTF": r"{\rtf1\ansi{\fonttbl{\f0 Asthma;}}{\*\generator Acne;}\f0 "
    + NOTE.replace("\n", "\\par\n")
    .replace("ö", r"\'f6")
    .replace("'s", r"\u8217?s")
    .replace("gout", r"{\b gout}")
    + "}",
    "marks": NOTE.replace("the spring", "[**Hospital Fever Ward 3**]").replace(
        "She has", "Since **DATE[May 2001] she has"
    ),
    "Markdown": NOTE.replace("FAMILY HISTORY:", "**FAMILY HISTORY:**").replace("denies", "**denies**"),
}


def meaning(mentions):
    return [(each["name"], each["section"], *(each[flag.name] for flag in FLAGS)) for each in mentions]


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_clean_mentions(mesh, form):
    clean, exported = mesh.extract([NOTE, FORMS[form]])
    assert sum(mention["negated"] for mention in clean) >= 10
    assert meaning(exported) == meaning(clean)
    for ours, theirs in zip(exported, clean, strict=True):
        assert FORMS[form][ours["start"] : ours["end"]] == ours["text"]
        assert ours["text"].lower()[:2] == theirs["text"].lower()[:2]
        assert ours["text"].lower()[-2:] == theirs["text"].lower()[-2:]


@pytest.mark.parametrize(
    "text",
    ["K <3 and Na >150", "if a <b and c> d", "H&P; D&C;", "fever\\nausea", "{no rtf} [1] 2*3", "<unknown>"],
)
def test_text_that_only_looks_like_markup_stays(text):
    assert PlainTexts([text]).texts == [text]


def test_long_lines_of_a_list_stay_apart(mesh):
    lines = [
        "No evidence of pneumonia in the right lower lobe",
        "Small pleural effusion on the left side as before",
    ]
    texts = ["\n".join(lines * 2), "\n".join(lines * 2).upper()]
    for mentions in mesh.extract(texts):
        assert [each["negated"] for each in mentions if each["name"] == "Pleural Effusion"] == [False, False]


PIECES = [
    "{\\rtf1 ",
    "\\par ",
    "}",
    "{\\*",
    "<p>",
    "</b>",
    "<!--",
    "&amp;",
    "\\.br\\",
    "[**",
    "**]",
    "**",
    "\r",
    " ",
    "Q",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=4))
def test_offsets_lead_back_to_the_same_letters(texts):
    plain = PlainTexts(texts)
    places = [
        (row, at) for row, text in enumerate(plain.texts) for at, letter in enumerate(text) if letter == "Q"
    ]
    document, start = np.array(places, np.intp).reshape(-1, 2).T
    found = zip(document, *plain.in_original(document, start, start + 1), strict=True)
    assert [texts[row][low:high] for row, low, high in found] == ["Q"] * len(places)


def test_the_boxes_of_a_web_form_are_read(mesh):
    form = '<input type="checkbox" checked> Asthma<br><input type="checkbox"> Gout<br><!-- Acne'
    found = [(each["name"], each["negated"]) for each in mesh.extract([form])[0]]
    assert found == [("Asthma", False), ("Gout", True), ("Acne Vulgaris", False)]
