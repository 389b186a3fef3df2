"""A vocabulary whose terms hold cues must read the language tests as it does without those terms."""

from pathlib import Path

import pytest

from medgraph import Extractor, Vocabulary, load_vocabulary
from medgraph.extract.vocabulary.vocabulary import Overlay

HERE = Path(__file__).parent
SENTENCES = [
    line.partition(" => ")[0].replace("\\n", "\n").replace("\\t", "\t")
    for file in (HERE / "assertions.txt", HERE.parent / "sentences.txt")
    for line in file.read_text("utf-8").splitlines()
] + ["Family history of seizures.", "No cough, fever or dyspnea.", "Gout ruled out.", "Suspected gout."]
CUES = ["Family history", "Family history of", "No evidence of", "Negative for", "Ruled out", "History of"]
PATTERNS = [
    "No {}",
    "Family history of {}",
    "No history of {}",
    "History of {}",
    "Suspected {}",
    "{} ruled out",
]


def as_obo(folder, names):
    stanzas = [
        f"[Term]\nid: HP:{number:07}\nname: {name}\nis_a: HP:0000001\n"
        for number, name in enumerate(names, 2)
    ]
    path = folder / "phenotypes.obo"
    path.write_text(
        "\n".join(["format-version: 1.2\n", "[Term]\nid: HP:0000001\nname: Root\n", *stanzas]), "utf-8"
    )
    return path


def as_rrf(folder, names):
    rows = [(f"C{number:07}", name) for number, name in enumerate(names, 1)]
    files = {
        "MRCONSO": [
            f"{cui}|ENG|P|L1|PF|S1|Y|A{cui[1:]}||||SNOMEDCT_US|PT|{cui[1:]}|{name}|0|N||"
            for cui, name in rows
        ],
        "MRSTY": [f"{cui}|T033|A2.2|Finding|AT1||" for cui, _ in rows],
        "MRREL": [
            f"{cui}|A1|SCUI|PAR|C0000001|A1|SCUI|inverse_isa|R1||SNOMEDCT_US|SNOMEDCT_US|||N||"
            for cui, _ in rows[1:]
        ],
    }
    for name, lines in files.items():
        (folder / f"{name}.RRF").write_text("\n".join(lines) + "\n", "utf-8")
    return folder


def without_ids(extractor):
    return [
        [
            {field: value for field, value in mention.items() if field not in ("concept", "candidates")}
            for mention in own
        ]
        for own in extractor.extract(SENTENCES)
    ]


@pytest.mark.parametrize("write", [as_obo, as_rrf])
def test_terms_that_hold_cues_change_nothing(mesh, tmp_path_factory, write):
    found = [mention for own in mesh.extract(SENTENCES) for mention in own]
    findings = sorted({each["name"] for each in found if each["name"].lower() == each["text"].lower()})
    with_cues = findings + CUES + [pattern.format(name.lower()) for pattern in PATTERNS for name in findings]
    plain, full = (
        without_ids(Extractor(load_vocabulary(write(tmp_path_factory.mktemp("terms"), names))))
        for names in (findings, with_cues)
    )
    assert sum(mention["negated"] for own in plain for mention in own) > 100
    assert [text for text, ours, theirs in zip(SENTENCES, plain, full, strict=True) if ours != theirs] == []


def read(vocabulary, text):
    return [(mention["name"], mention["negated"]) for mention in Extractor(vocabulary).extract([text])[0]]


def test_a_term_with_nothing_inside_stays_and_its_cue_goes_on(tmp_path):
    vocabulary = load_vocabulary(as_obo(tmp_path, ["No social smile", "Fever", "No-reflow", "Afebrile"]))
    assert read(vocabulary, "No social smile or fever.") == [("No social smile", False), ("Fever", True)]
    assert read(vocabulary, "No-reflow and fever.") == [("No-reflow", False), ("Fever", False)]
    assert read(vocabulary, "Afebrile.") == [("Afebrile", False)]


def test_a_curators_synonym_is_not_taken_apart(mesh):
    vocabulary = Vocabulary(mesh.vocabulary.index, Overlay(synonyms=[["no appetite", "D000855"]]))
    assert read(vocabulary, "Has no appetite.") == [("Anorexia", False)]
