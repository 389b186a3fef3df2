import pytest

from medgraph import ReadOptions
from medgraph.errors import InputError
from medgraph.loader.documents import read_documents

MIMIC_III_NOTES = """ROW_ID,SUBJECT_ID,HADM_ID,CATEGORY,TEXT
1,7,100.0,Nursing,a
2,7,100.0,Discharge summary,b
3,8,200.0,Nursing,c
4,9,,ECG,d
"""
MIMIC_III_CODES = """ROW_ID,SUBJECT_ID,HADM_ID,SEQ_NUM,ICD9_CODE
1,7,100,1,"0389"
2,8,200,1,"4280"
3,7,100,2,"V5861"
4,7,100,3,"0389"
5,6,300,1,"486"
"""


@pytest.fixture
def joined(tmp_path):
    def read(notes, codes, on, **options):
        (tmp_path / "notes.csv").write_text(notes)
        (tmp_path / "codes.csv").write_text(codes)
        how = ReadOptions(labels=tmp_path / "codes.csv", on=on, **options)
        return list(read_documents(tmp_path / "notes.csv", how))

    return read


def answers(documents):
    return {each.id: each.labels if each.labelled else None for each in documents}


def test_mimic_iii_needs_only_the_key(joined, caplog):
    documents = joined(MIMIC_III_NOTES, MIMIC_III_CODES, "hadm_id")
    assert answers(documents) == {"1": ["0389", "V5861"], "2": ["0389", "V5861"], "3": ["4280"], "4": None}
    assert all(each.multilabel for each in documents)
    assert "match no document: 1 (300)" in caplog.text
    assert "'hadm_id' is empty: 1" in caplog.text


def test_mimic_iv_may_not_mix_versions_of_icd(joined):
    notes = "note_id,subject_id,hadm_id,text\n7-DS-1,7,100,a\n"
    codes = "subject_id,hadm_id,icd_code,icd_version\n7,100,I10    ,10\n"
    assert answers(joined(notes, codes, "hadm_id")) == {"7-DS-1": ["I10"]}
    with pytest.raises(InputError, match=r"line 3.*mixes versions"):
        joined(notes, codes + "8,200,E8490,9\n", "hadm_id")


def test_a_key_that_the_table_lacks_needs_its_meaning(joined, caplog):
    notes = "note_id,person_id,note_text\n1,p1,a\n2,p2,b\n"
    how = notes, "person_id,condition_source_value\np1,gout\n", "person_id"
    column = {"label_column": "condition_source_value"}
    with pytest.raises(InputError, match=r"notes.csv, line 3.*--empty-labels"):
        joined(*how, **column)
    assert answers(joined(*how, **column, empty_labels="none")) == {"1": ["gout"], "2": []}
    unknown = joined(*how, **column, empty_labels="unknown")
    assert answers(unknown) == {"1": ["gout"], "2": None}
    assert not unknown[0].multilabel
    assert "1 (p2)" in caplog.text


def test_a_label_table_may_have_a_column_for_each_label(joined):
    documents = joined("id,text\n1,a\n2,b\n", "id,x,y\n2,0,0\n1,1,1\n", "id", label_columns=["x", "y"])
    assert answers(documents) == {"1": ["x", "y"], "2": []}


@pytest.mark.parametrize(
    ("codes", "on", "message"),
    [
        ("id,label\n001,x\n", "id", "No document matches.*leading zeros"),
        ("id,kind\n1,x\n", "id", "no column named 'label'.*--label-column"),
        ("mrn,label\n1,x\n", "mrn", "notes.csv has no column named 'mrn'"),
        ("id,label\n,x\n", "id", "line 2.*is empty"),
        ("id,label\n1,x\n", None, "go together"),
    ],
)
def test_a_join_that_cannot_work_says_why(joined, codes, on, message):
    with pytest.raises(InputError, match=message):
        joined("id,text\n1,a\n", codes, on, empty_labels="none")
