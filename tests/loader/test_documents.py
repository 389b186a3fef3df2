import csv
import gzip
import io
import json

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from medgraph import ReadOptions
from medgraph.errors import InputError
from medgraph.loader.documents import read_documents
from medgraph.loader.knowledge import read_anchors, read_references

EXPECTED = [("007", "Ménière; a, b", ["NA"]), ("8", 'He said "ow"\nloudly', ["x y"])]
RECORDS = [{"id": id, "text": text, "label": labels[0]} for id, text, labels in EXPECTED]
CLEAN = 'id,text,label\n007,"Ménière; a, b",NA\n8,"He said ""ow""\nloudly",x y\n'


def read(source, **options):
    return [(each.id, each.text, each.labels) for each in read_documents(source, ReadOptions(**options))]


def saved(tmp_path, content, name="notes.csv"):
    (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def separated(mark):
    return CLEAN.replace(", b", "<>").replace(",", mark).replace("<>", ", b")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.csv", CLEAN),
        ("NOTES.CSV", "\ufeff" + CLEAN.replace("id,text,label", "ID, Text , LABEL")),
        ("notes.csv", "sep=;\n" + separated(";")),
        ("notes.tsv", separated("\t")),
        ("notes.txt", separated("\t")),
        ("notes.csv", separated("|")),
        ("notes.csv", "Text\nExported, by ward\n\n" + CLEAN + ",,\n\n"),
        ("notes.csv", CLEAN.replace("NA\n", "NA\r\n\r\nid,text,label\r\n").replace("x y", " x  y ")),
        ("notes.csv", CLEAN.replace("label\n", "label,\r").replace("NA\n", "NA,\r")),
        ("notes.csv.gz", gzip.compress(CLEAN.encode())),
        ("notes.json", json.dumps(RECORDS)),
        ("notes.json", json.dumps({"version": 1, "documents": RECORDS})),
        (
            "notes.jsonl",
            "\ufeff"
            + "\r\n\r\n".join(map(json.dumps, RECORDS)).replace('"text"', '"Text"').replace('"8"', "8"),
        ),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert read(saved(tmp_path, content, name)) == EXPECTED


def test_excel_parquet_and_frames(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "notes.xlsx") as book:
        book.add_worksheet("Read me").write(0, 0, "An export")
        sheet = book.add_worksheet("Data")
        rows = [
            ["Ward 4"],
            [],
            ["ID", "Text", "Label"],
            list(RECORDS[0].values()),
            [],
            [8, EXPECTED[1][1], "x y"],
        ]
        for number, row in enumerate(rows):
            sheet.write_row(number, 1, row)
    pl.DataFrame(RECORDS).write_parquet(tmp_path / "notes.parquet")
    pl.DataFrame(RECORDS).write_parquet(tmp_path / "parts", partition_by="label")
    sources = [
        tmp_path / "notes.xlsx",
        tmp_path / "notes.parquet",
        tmp_path / "parts",
        pl.DataFrame(RECORDS),
        pd.DataFrame(RECORDS),
        RECORDS,
    ]
    assert [read(source) for source in sources] == [EXPECTED] * 6


def test_text_files_and_folders(tmp_path):
    for name in ("heart/a.txt", "lung/a.TXT", "loose.txt", "heart/.DS_Store", "Thumbs.db"):
        saved(tmp_path, "Text, one\r\n" if name.startswith("x") else "One, two\r\n", name)
    assert [(id, labels) for id, _, labels in read(tmp_path)] == [
        ("heart/a", ["heart"]),
        ("loose", []),
        ("lung/a", ["lung"]),
    ]
    assert read(tmp_path / "loose.txt") == [("loose", "One, two\r\n", [])]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_names_the_option(tmp_path, encoding):
    path = saved(tmp_path, CLEAN.encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        read(path)
    assert read(path, encoding=encoding) == EXPECTED


def test_missing_ids_are_stable_and_numbered_where_texts_repeat(tmp_path):
    first, second, third = read(saved(tmp_path, "text\nfever, cough\nother\nfever, cough\n"))
    assert (first[1], third[0]) == ("fever, cough", f"{first[0]}-2")
    assert read(["other"])[0][0] == second[0]


def test_named_columns_titles_and_other_columns(tmp_path):
    path = saved(tmp_path, "Note ID,Title,Body,Ward,MRN\n1,A title,The body,east,0042\n")
    (document,) = read_documents(path, ReadOptions("body", "note_id", "ward"))
    assert (document.id, document.full_text, document.labels, document.column("mrn")) == (
        "1",
        "A title\n\nThe body",
        ["east"],
        "0042",
    )


@pytest.mark.parametrize("cell", ["a;b", "a | b", "['a', 'b']", '[""a"",""b""]'])
def test_several_labels_in_a_cell(tmp_path, cell):
    assert read(saved(tmp_path, f'id,text,labels\n1,t,"{cell}"\n')) == [("1", "t", ["a", "b"])]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "id,text\n", "no documents"),
        ("a.csv", "id,body\n1,secret\n", "no column named 'text'.*id, body"),
        ("a.csv", "1,a secret note\n", "no column named 'text'"),
        ("a.csv", "MRN1,secret\nMRN2,b\n", "no column named 'text'"),
        ("a.csv", "Smith,secret\n", "no column named 'text'"),
        ("a.csv", "id,body,channel\n1,secret,text\n2,b,mail\n", "no column named 'text'"),
        ("a.csv", "id,text\nsecret,a\nsecret,b\n", "line 3.*used twice"),
        ("a.csv", "id,text\nHe has a secret,1\nHe has a secret,2\n", "line 3.*swapped"),
        ("a.csv", "id,text\nHe has a secret,1\nShe has one too,2\n", "line 2.*swapped"),
        ("a.csv", "id,text,label\n1,secret, b,\n", "line 2.*4 cells"),
        ("a.csv", "id,text,label\n1,a,x\n2,secret,b,\n", "line 3.*4 cells"),
        ("a.csv", "id,text,label,\n1,secret, b,x\n", "line 2.*4 cells"),
        ("a.csv", 'id,label,text\nn1,A,"secret\nn2,B,is 6 ft 1"\n', "line 2.*closes on line 3"),
        ("a.csv", 'text,label\n"secret,A\nb,B\n6 ft 1",A\n', "line 2.*closes on line 4"),
        ("a.tsv", 'text\tlabel\n"secret\tA\n6 ft 1"\tB\n', "line 2.*closes on line 3"),
        ("a.zip", "secret", "Unpack it"),
        ("a.csv", "id,text\n1,secret\n1,b\n", "line 3.*used twice"),
        ("a.csv", "id,text,label\n1,secret, b,x\n", "line 2.*4 cells"),
        ("a.csv", "id,text,label\n1,secret\nb,x\n", "line 2.*2 cells"),
        ("a.csv", 'id,text\n1,"secret\n2,b\n', "line 2.*quotes"),
        ("a.csv", "id,text,Text\n1,secret,b\n", "two columns"),
        ("a.csv", 'text,labels\nsecret,"a,b"\n', "--label-separator"),
        ("a.csv", "text,label,labels\nsecret,a,b\n", "--label-column"),
        ("a.jsonl", '{"text": "a"}\n{"text": "secret', "line 2.*not valid JSON"),
        ("a.jsonl", '{"text": ["secret"]}', "list or object"),
        ("a.jsonl", '{"text": "\\ud800 secret"}', "not valid JSON"),
        ("a.json", "[" * 5000, "not valid JSON"),
        ("a.xlsx", "secret", "not a readable spreadsheet"),
        ("a.parquet", "secret", "not a readable Parquet"),
        ("a.csv.gz", gzip.compress(b"text\nsecret\n" * 99)[:-9], "cut off"),
        ("a.docx", "secret", "Cannot tell the format"),
        ("a.txt", "secret " * 1_500_000, "longer than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_name_the_cause_and_quote_no_note(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message) as raised:
        read(saved(tmp_path, content, name))
    assert "secret" not in str(raised.value)


@given(
    st.lists(st.text(st.characters(codec="utf-8")).filter(str.strip), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_csv_and_json_lines(tmp_path_factory, texts, mark):
    table = io.StringIO()
    csv.writer(table, delimiter=mark).writerows([("id", "text"), *enumerate(texts)])
    lines = "\n".join(
        json.dumps({"id": id, "text": text}, ensure_ascii=False) for id, text in enumerate(texts)
    )
    for name, content in (("a.csv", table.getvalue()), ("a.jsonl", lines)):
        assert [text for _, text, _ in read(saved(tmp_path_factory.getbasetemp(), content, name))] == texts


def test_references_and_anchors(tmp_path):
    assert read_references(saved(tmp_path, "Label;Text\nheart;Angina\n")) == [("heart", "Angina")]
    assert read_anchors(saved(tmp_path, "My anchors\nLabel;Concept;Name\na;D1;\nb;;Asthma\n")) == [
        ("a", "D1"),
        ("b", "Asthma"),
    ]


def test_a_linked_folder_is_read_and_a_broken_link_is_refused(tmp_path):
    saved(tmp_path, "Angina.", "elsewhere/a.txt")
    saved(tmp_path, "Asthma.", "notes/lung/b.txt")
    (tmp_path / "notes/heart").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "notes/lung/again").symlink_to(tmp_path / "notes")
    assert [labels for _, _, labels in read(tmp_path / "notes")] == [["heart"], ["lung"]]
    (tmp_path / "notes/skin").symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match="is a link"):
        read(tmp_path / "notes")


def test_tables_in_python_may_number_their_columns_and_a_dictionary_is_no_table():
    assert read(pd.DataFrame({"id": ["a"], "text": ["Angina."], 0: [1.5]})) == [("a", "Angina.", [])]
    with pytest.raises(InputError, match="one dictionary"):
        read({"text": "Angina."})
