import csv

import pytest

from medgraph import ExtractOptions
from medgraph.errors import InputError
from medgraph.extract.flags import UNAFFIRMED
from medgraph.store.library import query

VISITS = [
    ("1", "A", "01 Feb 2024", "70", "😀 Seen today. Angina at rest! No asthma."),
    ("2", "A", "10 Jun 2024", "70", "Asthma and lobar pneumonia."),
    ("3", "B", "05 Mar 2024", "9", "History: Heart failure.\nAssessment: Possible pneumonia. No angina."),
    ("4", "C", "20 Apr 2024", "", "Father had a heart attack."),
    ("5", "", "", "55", "Return if angina. History of myocarditis"),
    ("10", "D", "01 Jan 2023", "66", ""),
]


@pytest.fixture
def visits(workspace):
    rows = [dict(zip(("id", "Patient", "date", "age", "text"), visit, strict=True)) for visit in VISITS]
    return workspace.ingest(rows, "visits", graphs=False)


def test_who_is_in_a_cohort(workspace, visits, dataset):
    def ids(*concepts, **criteria):
        return " ".join(row["id"] for row in workspace.cohort(*concepts, dataset=visits, **criteria))

    assert ids("Heart Diseases") == "1 3 5"
    assert ids("D1", "Lung Diseases") == "1 5"
    assert ids(["D1", "D6", "D1"]) == "3"
    assert ids(["Angina", "Asthma"], any_of=True) == "1 2"
    assert ids((), "Illness") == "4 10"
    assert ids("D1", exclude="historical", sections="none") == "1"
    assert ids("Pneumonia", exclude="uncertain") == "2"
    assert ids("Pneumonia", sections="Diagnosis") == "3"
    assert ids("Angina", also=["negated", "hypothetical"]) == "1 3 5"
    assert ids("D1", "D1", only="family") == "4"
    assert ids(["Angina", "Asthma"], by="patient") == "A"
    assert ids("D1", "Asthma", by="patient") == "B"
    assert ids("D1", "Asthma", by="patient", where="date<2024-06-01") == "A B"
    assert ids("Illness", where=["age>=10", "age<70"]) == "5"
    assert ids("Illness", where=["patient=a", "patient=b", "id!=2"]) == "1 3"
    assert ids("Illness", where="patient=nobody") == ""


def test_a_row_has_the_sentences_that_put_it_there(workspace, visits):
    assert workspace.cohort("Illness", by="patient")[0] == {
        "id": "A",
        "documents": ["1", "2"],
        "concepts": ["Angina", "Asthma", "Lobar Pneumonia"],
        "sentences": ["Angina at rest!", "Asthma and lobar pneumonia."],
    }
    assert workspace.cohort("Myocarditis")[0]["sentences"] == ["History of myocarditis"]


def test_a_cohort_follows_the_edits(workspace, visits, cypher):
    workspace.curator().retire("Angina", "Heart Diseases")
    workspace.curator().add_synonym("seen today", "Emphysema")
    assert [row["id"] for row in workspace.cohort("D1")] == ["3", "5"]
    assert workspace.cohort("Emphysema")[0]["sentences"] == ["Seen today."]
    cypher("MATCH (a:Concept {id: 'D7'}), (b:Concept {id: 'M0'}) CREATE (a)-[:IS_A]->(b)")
    assert [row["id"] for row in workspace.cohort("Medicines")] == ["2"]


def test_the_command_and_the_librarys_query(workspace, visits, tmp_path, cli):
    cli("cohort", "--with", "Angina", "Asthma", "--by", "patient", "-o", tmp_path / "cohort.csv")
    assert [row["id"] for row in csv.DictReader((tmp_path / "cohort.csv").open(encoding="utf-8-sig"))] == [
        "A"
    ]
    assert "Heart failure." in cli("cohort", "--with", "Heart Diseases", "--without", "Angina", "Myocarditis")
    assert workspace.query("cohort", **{"with": "Angina|Asthma", "need": "any"}) == workspace.cohort(
        ["Angina", "Asthma"], any_of=True
    )
    assert query("cohort").defaults["not_flags"] == list(UNAFFIRMED)


def test_wrong_criteria(workspace, visits):
    workspace.ingest(["Plan: aspirin."], "cut", extract=ExtractOptions(drop_sections="plan"))
    for criteria, message in (
        ({"with_": ()}, "needs a concept"),
        ({"with_": "No such thing"}, "No concept"),
        ({"only": "denied"}, "not a flag"),
        ({"only": "family", "exclude": "family"}, "Choose one"),
        ({"sections": "nope"}, "not a section"),
        ({"sections": "plan", "dataset": "cut"}, "leave out the section plan"),
        ({"by": "ward"}, "They have: Patient, age"),
        ({"where": "age"}, "COLUMN=VALUE"),
        ({"where": "age>"}, "a number or a date"),
        ({"where": "patient>3"}, "not a date"),
        ({"where": "date>03/04/2024"}, "day or the month"),
    ):
        with pytest.raises(InputError, match=message):
            workspace.cohort(**{"with_": "Asthma", "dataset": "visits"} | criteria)
