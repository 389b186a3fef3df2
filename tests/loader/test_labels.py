import io

import pandas as pd
import polars as pl
import pytest

from medgraph import ReadOptions
from medgraph._util.label_spelling import preferred_spellings
from medgraph.errors import InputError
from medgraph.loader.documents import read_documents
from medgraph.report.output import FORMATS, json_lines, write_rows


@pytest.fixture
def table(tmp_path):
    def save(content, name="notes.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return save


def answers(source, **options):
    """None for an unlabelled document."""
    documents = read_documents(source, ReadOptions(**options))
    return [document.labels if document.labelled else None for document in documents]


@pytest.mark.parametrize("meaning", [None, "none", "unknown"])
def test_an_empty_list_is_none_and_null_is_unlabelled(table, meaning):
    lines = '{"text":"a","labels":["x"]}\n{"text":"b","labels":[]}\n{"text":"c","labels":null}\n{"text":"d"}'
    assert answers(table(lines, "a.jsonl"), empty_labels=meaning) == [["x"], [], None, None]
    frame = pl.DataFrame({"text": ["a", "b", "c"], "labels": [["x"], [], None]})
    assert answers(frame, empty_labels=meaning) == [["x"], [], None]


@pytest.mark.parametrize("as_frame", [False, True])
def test_an_empty_labels_cell_needs_its_meaning(table, as_frame):
    content = "text,labels\na,x;y\nb,\nc,[]\n"
    source = pd.read_csv(io.StringIO(content)) if as_frame else table(content)
    with pytest.raises(InputError, match=r"(line 3|Document 2).*--empty-labels none.*--empty-labels unknown"):
        answers(source)
    assert answers(source, empty_labels="none") == [["x", "y"], [], []]
    assert answers(source, empty_labels="unknown") == [["x", "y"], None, []]
    assert len(list(read_documents(source, labels=False))) == 3


def test_an_empty_single_label_is_unlabelled_unless_told_otherwise(table):
    path = table("text,label\na,x\nb,\n")
    assert answers(path) == [["x"], None]
    assert answers(path, empty_labels="none") == [["x"], []]


def test_a_column_for_each_label(table):
    path = table("text,Heart failure,COPD,age\na,1,0,1\nb,0.0,no,1\nc,TRUE,1.0,1\nd,1,,1\ne,,,1\n")
    columns = ["heart_failure", "copd"]
    known = [["Heart failure"], [], ["Heart failure", "COPD"]]
    assert answers(path, label_columns=columns, empty_labels="none") == [*known, ["Heart failure"], []]
    assert answers(path, label_columns=columns, empty_labels="unknown") == [*known, None, None]
    with pytest.raises(InputError, match=r"line 5.*'COPD'.*--empty-labels"):
        answers(path, label_columns=columns)
    with pytest.raises(InputError, match="no column named 'gout'"):
        answers(path, label_columns=["gout"])
    with pytest.raises(InputError, match=r"line 2.*neither 1 nor 0"):
        answers(table("text,edema\na,-1\n"), label_columns="edema")


@pytest.mark.parametrize("suffix", FORMATS)
def test_written_labels_read_back(tmp_path, suffix):
    labels = [[], ["a", "b"], ["Failure, heart"], ["x;y", "[z]"], ["-ve"], ["a, b"]]
    path = tmp_path / f"out{suffix}"
    write_rows(path, [json_lines({"text": f"note {at}", "labels": own} for at, own in enumerate(labels))])
    assert answers(path) == labels


def test_a_list_as_numpy_writes_it(table):
    assert answers(table("text,labels\na,['x' 'y z']\n")) == [["x", "y z"]]


@pytest.mark.parametrize("cell", ['"Heart, Lung"', "Heart;Skin", "lung|heart", "\"['a', 'b']\""])
def test_several_labels_under_a_single_label_are_refused(table, cell):
    with pytest.raises(InputError, match=r"line 3.*`labels`.*--label-separator"):
        answers(table(f"text,label\na,Heart\nb,{cell}\nc,Lung\n"))


def test_a_comma_may_belong_to_a_label(table):
    path = table('text,label\na,Hypertension\nb,"Hypertension, Pulmonary"\n')
    assert answers(path) == [["Hypertension"], ["Hypertension, Pulmonary"]]


def test_numbers_as_labels(table):
    spellings = preferred_spellings({"1": 2, "1.0": 1, "0": 2, "0.0": 1, "250.0": 1, "250.00": 1, "250": 1})
    assert set(spellings.values()) == {"0", "1", "250", "250.0", "250.00"}
    assert answers(table("text,label\na,401\nb,401.0\nc,401.9\n")) == [["401"], ["401.0"], ["401.9"]]
    assert answers([{"text": "a", "label": 428.0}, {"text": "b", "label": 1.0}]) == [["428.0"], ["1"]]
    with pytest.raises(InputError, match=r"line 3.*line 2 only by `\.0`"):
        answers(table("text,label\na,291\nb,291.0\nc,470\n"))


def test_the_mark_of_a_second_export_is_no_part_of_a_label(table):
    assert answers(table("\ufefflabel,text\nheart,a\n\ufeffheart,b\n")) == [["heart"], ["heart"]]


def test_invisible_characters_and_totals_make_no_labels(table):
    assert answers(table("text,label\na,heart\0\nb,\u200bheart\n")) == [["heart"], ["heart"]]
    assert answers(table("id,text,x\n1,a,1e0\nTotal,,1\n"), label_columns="x") == [["x"], None]
