import json

import pytest

from medgraph.errors import InputError
from medgraph.loader.annotations import read_annotations

TEXT = "Gout.\nA funny turn, é."
EXPECTED = [(TEXT, [(0, 4, []), (8, 18, ["D013575", "HP:0001279"])])]
PUBTATOR = (
    "7|t|Gout.\n7|a|A funny turn, é.\n7\t0\t4\tGout\tDisease\t-1\n"
    "7\t8\t18\tfunny turn\tDisease\tMESH:D013575|HP:0001279\n7\tCID\tD1\tD2\n\n"
)
BRAT = (
    "T1\tDisease 0 4\tGout\nT2\tDisease 8 13;14 18\tfunny turn\nA1\tNegated T1\n"
    "N1\tReference T2 MeSH:D013575\tSyncope\nN2\tReference T2 HPO:HP:0001279\tSyncope\n"
)


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode())
    return folder / name


@pytest.mark.parametrize(("start", "quoted"), [(8, " funny turn "), (7, "funny turn"), (7, " funny turn")])
def test_outer_spaces_do_not_matter(tmp_path, start, quoted):
    mentions = [
        {"start": 0, "end": 4},
        {"start": start, "end": 18, "text": quoted, "concepts": ["D013575", "HP:0001279"]},
    ]
    assert (
        read_annotations(saved(tmp_path, "a.jsonl", json.dumps({"text": TEXT, "mentions": mentions})))
        == EXPECTED
    )


@pytest.mark.parametrize("content", [PUBTATOR, PUBTATOR.replace("\n", "\r\n"), "\ufeff\n" + PUBTATOR])
def test_pubtator(tmp_path, content):
    assert read_annotations(saved(tmp_path, "corpus.txt", content)) == EXPECTED


@pytest.mark.parametrize("given", ["", "note.ann", "note.txt"])
def test_brat(tmp_path, given):
    saved(tmp_path, "note.txt", TEXT)
    saved(tmp_path, "note.ann", BRAT)
    assert read_annotations(tmp_path / given) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.jsonl",
            '{"text": "Gout", "mentions": [{"start": 1, "end": 4, "text": "Gout"}]}',
            "line 1.*`start`",
        ),
        ("a.pubtator", PUBTATOR.replace("\t0\t4", "\t1\t5"), "line 3.*`start`"),
        ("a.pubtator", PUBTATOR.replace("\t", " "), "line 3.*tabs"),
        ("note.ann", BRAT.replace("0 4", "0 99"), "line 1.*`start`"),
        ("note.ann", BRAT.replace("\t", " "), "line 1.*tab"),
        ("alone.ann", BRAT, "alone.txt"),
    ],
)
def test_faults_are_named_without_quoting_the_note(tmp_path, name, content, message):
    saved(tmp_path, "note.txt", TEXT)
    with pytest.raises(InputError, match=message) as error:
        read_annotations(saved(tmp_path, name, content))
    assert "Gout" not in str(error.value)
