import pytest

from medgraph import ReadOptions
from medgraph.errors import InputError
from medgraph.loader.cases import read_cases
from medgraph.loader.grouping import grouped


def cases_of(rows, **options):
    notes = [{"id": str(at), "text": f"Note {at}."} | row for at, row in enumerate(rows)]
    return list(read_cases(notes, ReadOptions(pool="visit", **options)))


def test_notes_far_apart_are_one_case_in_the_order_of_the_file():
    cases = cases_of(
        [{"Visit": visit, "sex": "F", "day": day} for day, visit in enumerate(["9", "007", 9.0, " 9.0", "7"])]
    )
    assert [(case.id, case.text.ids) for case in cases] == [
        ("9", ["0", "2", "3"]),
        ("007", ["1"]),
        ("7", ["4"]),
    ]
    assert (cases[0].column("sex"), cases[0].column("day")) == ("F", "0;2;3")


def test_notes_without_a_value_are_cases_by_themselves(messages):
    cases = cases_of([{"visit": visit} for visit in ("1", "", None, "NA", "NA")])
    assert [case.id for case in cases] == ["1", "note 1", "note 2", "note 3", "note 4"]
    assert "visit is empty: 4" in messages.text


def test_a_case_has_all_the_labels_of_its_notes():
    rows = [("a", ["x"]), ("a", ["y"]), ("a", []), ("b", []), ("b", None), ("c", None)]
    cases = cases_of([{"visit": visit, "labels": labels} for visit, labels in rows])
    assert [(case.labels, case.labelled) for case in cases] == [(["x", "y"], True), ([], True), ([], False)]


def test_single_labels_must_agree():
    assert cases_of([{"visit": "a", "label": label} for label in ("x", "", "x")])[0].labels == ["x"]
    differing = [{"visit": "a", "label": label} for label in "xy"]
    with pytest.raises(InputError, match="case a have different labels"):
        cases_of(differing)
    assert cases_of(differing, label_separator=";")[0].labels == ["x", "y"]


def test_a_wrong_column_and_an_endless_case_are_refused():
    with pytest.raises(InputError, match="visit"):
        cases_of([{"stay": "1"}])
    with pytest.raises(InputError, match="finer column"):
        cases_of([{"visit": "1", "text": "a" * 6_000_000}] * 2)


def test_a_patients_cases_stay_together_also_through_a_shared_case():
    rows = [("a", "1"), ("b", "2"), ("c", "1"), ("c", "2"), ("d", "3"), ("e", ""), ("f", "")]
    cases, column = grouped(cases_of([{"visit": v, "SUBJECT_ID": s} for v, s in rows]), None, None, "visit")
    groups = [case.column(column) for case in cases]
    assert len(set(groups[:3])) == 1 and len(set(groups)) == 4


@pytest.mark.parametrize(
    ("notes_header", "codes_header", "label_column"),
    [
        ("ROW_ID,SUBJECT_ID,HADM_ID,TEXT", "HADM_ID,ICD9_CODE", None),
        ("note_id,subject_id,hadm_id,text", "hadm_id,icd_code", None),
        (
            "note_id,person_id,visit_occurrence_id,note_text",
            "visit_occurrence_id,condition_source_value",
            "condition_source_value",
        ),
    ],
    ids=["MIMIC-III", "MIMIC-IV", "OMOP"],
)
def test_hospital_tables_need_only_the_admissions_column(tmp_path, notes_header, codes_header, label_column):
    notes, codes, stay = tmp_path / "notes.csv", tmp_path / "codes.csv", codes_header.split(",")[0]
    notes.write_text(f"{notes_header}\n1,7,100.0,Cough.\n2,7,200,Angina.\n3,8,,Clinic.\n4,7,100,Fever.\n")
    codes.write_text(f"{codes_header}\n100,0389\n200,4139\n100,486\n")
    cases = list(read_cases(notes, ReadOptions(labels=codes, on=stay, pool=stay, label_column=label_column)))
    assert [(case.id, case.text.ids, case.labels) for case in cases] == [
        ("100", ["1", "4"], ["0389", "486"]),
        ("200", ["2"], ["4139"]),
        ("note 3", ["3"], []),
    ]
    cases, column = grouped(cases, None, stay, stay)
    assert cases[0].column(column) == cases[1].column(column) != cases[2].column(column)
