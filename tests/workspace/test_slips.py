"""Stored work survives a slip, and a curator's label stays with its note."""

import json

import pytest

from medgraph import ExtractOptions, ReadOptions
from medgraph.errors import InputError, WouldReplace

TEXTS = [
    "Angina on walking, aged 45.",
    "Lobar pnuemonia with fever.",
    "Asthma and a cough.",
    "Heart failure.",
]
NEXT_MONTH = ["Bronchitis in a smoker.", "Atrial fibrillation.", "Emphysema.", "Myocarditis after a fever."]


def numbered(texts, start=1):
    return [{"id": at, "text": text, "label": "filed"} for at, text in enumerate(texts, start)]


def without_ids(texts):
    return [{"text": text, "label": "filed"} for text in texts]


def curated(dataset):
    return [(each.text, *each.labels) for each in dataset.documents() if each.labels != ["filed"]]


def label_the_second(workspace, rows):
    dataset = workspace.ingest(rows, "ward", graphs=False)
    workspace.curator().label(dataset.documents()[1].id, "checked", why="by the record")
    return dataset


def test_next_months_file_stops_and_names_the_ways_on(workspace, contents, tmp_path, cli):
    dataset = label_the_second(workspace, numbered(TEXTS))
    before = contents()
    (february := tmp_path / "february.json").write_text(json.dumps(numbered(NEXT_MONTH)))
    said = cli("ingest", february, "--dataset", "ward", fails=True)
    assert "4 of the 4" in said and "--append" in said and "--replace" in said
    with pytest.raises(WouldReplace, match="other notes under these ids: 1, 2, 3, 4"):
        workspace.ingest(february, "ward", append=True)
    with pytest.raises(WouldReplace):
        workspace.train([*numbered(NEXT_MONTH), {"id": 9, "text": "x", "label": "other"}], dataset="ward")
    assert contents() == before

    report = json.loads(cli("ingest", february, "--dataset", "ward", "--replace", "--json"))
    assert report["labels_dormant"] == ["2"] and curated(dataset) == []
    workspace.curator().label("2", "another")
    assert sorted((edit["labels"], "dormant" in edit) for edit in workspace.curator().edits()) == [
        (["another"], False),
        (["checked"], True),
    ]
    workspace.ingest(numbered(TEXTS, 11) + numbered(NEXT_MONTH), "ward")
    assert curated(dataset) == [(TEXTS[1], "checked"), (NEXT_MONTH[1], "another")]


def test_a_file_without_the_labels_does_not_erase_them(workspace, dataset):
    bare = [{"id": each.id, "text": each.text} for each in dataset.documents()]
    with pytest.raises(WouldReplace, match="the labels of 12"):
        workspace.ingest(bare, "notes")
    assert all(each.labels for each in workspace.ingest(bare, "notes", append=True).documents())


def test_appending_adds_rows_and_removes_none(workspace):
    dataset = label_the_second(workspace, numbered(TEXTS))
    more = [{"id": 5, "text": "Emphysema.", "label": "FILED"}, {"id": 1, "text": TEXTS[0], "label": "new"}]
    for new, changed in ((1, 1), (0, 0)):
        report = workspace.ingest(more, "ward", append=True).report
        assert [report[key] for key in ("documents", "new", "changed", "vanished")] == [5, new, changed, []]
    assert [each.labels[0] for each in dataset.documents()] == ["new", "checked", "filed", "filed", "filed"]
    assert [row["document"] for row in workspace.query("documents_under", concept="Emphysema")] == ["5"]
    workspace.ingest(numbered(["Cough."]), "ward", append=True, replace=True)
    assert [each.text for each in dataset.documents()] == ["Cough.", *TEXTS[1:], "Emphysema."]


def test_a_dataset_named_by_its_file_follows_it(workspace, tmp_path):
    (file := tmp_path / "today.json").write_text(json.dumps(numbered(TEXTS)))
    workspace.ingest(file)
    file.write_text(json.dumps(numbered(NEXT_MONTH[:2])))
    assert [each.text for each in workspace.ingest(file).documents()] == NEXT_MONTH[:2]


FIXED = TEXTS[1].replace("pnue", "pneu")


@pytest.mark.parametrize("rows", [numbered, without_ids])
@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Emphysema.", *TEXTS], TEXTS[1]),
        (TEXTS[1:], TEXTS[1]),
        (TEXTS[::-1], TEXTS[1]),
        ([TEXTS[0], FIXED, *TEXTS[2:]], FIXED),
        (["Emphysema.", TEXTS[0], FIXED, *TEXTS[2:]], FIXED),
        ([TEXTS[0], *TEXTS[2:]], None),
        ([TEXTS[0], "Lobar pnuemonia without fever.", *TEXTS[2:]], None),
    ],
    ids=["inserted", "deleted", "sorted", "typo", "typo and inserted", "gone", "another note"],
)
def test_a_label_stays_with_its_note(workspace, messages, rows, texts, expected):
    dataset = label_the_second(workspace, rows(TEXTS))
    labelled = dataset.documents()[1].id
    report = workspace.ingest(rows(texts), "ward", graphs=False).report
    assert [each.text for each in dataset.documents()] == texts
    (edit,) = workspace.curator().edits()
    assert edit["why"] == "by the record"
    if expected:
        assert curated(dataset) == [(expected, "checked")] and "dormant" not in edit
    else:
        assert curated(dataset) == [] and edit["dormant"] and report["labels_dormant"] == [labelled]
        assert f"dormant until their notes return: {labelled}" in messages.text
    workspace.curator().undo(edit["id"])
    assert curated(dataset) == [] and workspace.curator().edits() == []


def test_among_equal_texts_a_label_follows_the_patient(workspace):
    def rows(patients):
        return [
            {"id": at, "patient": each[0], "text": each[1:], "label": "filed"}
            for at, each in enumerate(patients)
        ]

    dataset = label_the_second(workspace, rows(["aAsthma.", "bNormal.", "cAngina.", "dNormal."]))
    workspace.ingest(rows(["dNormal.", "aAsthma.", "bNormal.", "cAngina."]), "ward")
    assert [each.column("patient") for each in dataset.documents() if each.labels == ["checked"]] == ["b"]


def test_a_renamed_file_keeps_its_labels_and_options(workspace, notes_file):
    workspace.ingest(notes_file, extract=ExtractOptions(types=["disease"]))
    workspace.curator().label("h1", "lung")
    (copy := notes_file.with_name("copy.csv")).write_text(notes_file.read_text())
    assert workspace.ingest(copy).documents()[0].labels == ["heart"]
    renamed = notes_file.rename(notes_file.with_name("renamed.csv"))
    assert workspace.train(renamed).options.types == ("disease",)
    assert workspace.dataset(renamed).documents()[0].labels == ["lung"]
    assert [row["name"] for row in workspace.datasets()] == [str(copy), str(renamed)]


def test_an_imported_label_reaches_only_its_own_note(workspace, tmp_path):
    label_the_second(workspace, numbered(TEXTS))
    workspace.curator().export(edits := tmp_path / "edits.jsonl")
    for texts, expected in ((NEXT_MONTH, []), (TEXTS[::-1], [(TEXTS[1], "checked")])):
        workspace.dataset("ward").delete()
        dataset = workspace.ingest(numbered(texts), "ward")
        assert workspace.curator().import_(edits)["imported"] == len(expected)
        assert curated(dataset) == expected


def test_storing_predictions_removes_nothing(workspace, notes_file, tmp_path, cli, cypher):
    dataset = workspace.ingest(notes_file, "notes", extract=ExtractOptions(types=["disease"]))
    workspace.curator().label("h1", "lung")
    (model := workspace.train(dataset)).save(tmp_path / "model")
    before = dataset.documents()
    printed = cli("predict", tmp_path / "model", "--text", "Asthma.", "--store", "--dataset", "notes")
    assert [json.loads(line)["label"] for line in printed.splitlines()] == ["lung"]
    again = [{"id": "h2", "text": before[1].text, "label": "other", "bed": 7}]
    assert workspace.store_predictions(model, dataset, keep=["bed"], source=again)[0]["bed"] == 7
    with pytest.raises(InputError, match="other notes under these ids: h3"):
        workspace.store_predictions(model, "notes", source=[{"id": "h3", "text": "Emphysema."}])
    assert dataset.documents()[:12] == before and len(dataset) == 13
    assert cypher("MATCH (d)-[:PREDICTED]->() RETURN count(d) AS n") == [{"n": 2}]
    assert workspace.train(dataset).options.types == ("disease",)


def test_only_an_explicit_option_changes_the_stored_ones(workspace, notes_file):
    def stored():
        options = workspace.train(dataset="notes", method="kernel").options
        return options.drop_sections, options.spelling

    workspace.ingest(notes_file, "notes", extract=ExtractOptions(drop_sections=["diagnosis"]))
    workspace.evaluate(notes_file, "majority", dataset="notes", folds=2)
    workspace.ingest(notes_file, "notes", read=ReadOptions())
    assert stored() == (("diagnosis",), True)
    workspace.train(notes_file, dataset="notes", extract=ExtractOptions(spelling=False))
    assert stored() == (("diagnosis",), False)
    workspace.ingest(notes_file, "notes", reset_options=True)
    assert stored() == ((), True)


@pytest.mark.parametrize(
    ("table", "sign"),
    [("H1,Ward flu,D10\nH2,Ward cold,H1\n", "has parents"), ("H1,Ward flu,\n", "is tiny")],
)
def test_an_addition_does_not_replace_the_vocabulary(workspace, tmp_path, contents, cli, table, sign):
    before = contents()
    (file := tmp_path / "own.csv").write_text(f"id,name,parents\n{table}")
    said = cli("ontology", "load", file, fails=True)
    assert sign in said and "--add" in said and "--replace" in said and contents() == before
    workspace.load_ontology(file, replace=True)
    assert len(workspace.vocabulary()) == table.count("\n")


def test_undoing_a_concept_lists_all_that_goes_with_it(workspace):
    curator = workspace.curator()
    concept, _ = curator.add_concept("X1", "Takotsubo", parents=["D1"])
    curator.add_synonym("broken heart", "X1")
    curator.link("Angina", "X1")
    curator.block("fever")
    assert [edit["kind"] for edit in curator.undo(concept["id"])] == ["concept", "synonym", "link", "link"]
    assert [edit["kind"] for edit in curator.edits()] == ["block"]


def test_undoing_a_lesson_leaves_the_edits_made_before_it(workspace, tmp_path):
    (own,) = workspace.curator().add_synonym("ticker fit", "D5", why="mine")
    workspace.curator().add_synonym("ticker fit", "D2", why="mine")
    mentions = [{"start": 0, "end": 10, "concepts": ["D5"]}]
    (tmp_path / "gold.jsonl").write_text(json.dumps({"text": "ticker fit and fever", "mentions": mentions}))
    workspace.curator().undo(why=workspace.curator().learn([tmp_path / "gold.jsonl"])["why"])
    assert own["id"] in [edit["id"] for edit in workspace.curator().edits() if edit["why"] == "mine"]


def test_names_too_long_for_an_index_are_refused(workspace, dataset, contents):
    before, long = contents(), "x" * 9000
    for attempt in (
        lambda: workspace.ingest(["Asthma."], long),
        lambda: workspace.curator().add_concept(long, "Name"),
        lambda: workspace.curator().block(long),
        lambda: workspace.curator().label("h1", long),
    ):
        with pytest.raises(InputError, match="characters"):
            attempt()
    assert contents() == before


def test_files_and_python_get_every_row_and_a_short_table_says_so(workspace, tmp_path, cli):
    workspace.ingest([{"id": at, "text": f"Asthma {at}."} for at in range(130)], "many", graphs=False)
    assert len(workspace.query("documents_under", concept="D6")) == len(workspace.query("documents")) == 130
    assert len(workspace.query("documents_under", concept="D6", limit=7)) == 7
    assert [workspace.preview("documents", limit=limit)[1] for limit in (129, 130)] == [True, False]
    cli("query", "documents_under", "concept=D6", "-o", tmp_path / "all.csv")
    assert len((tmp_path / "all.csv").read_text().splitlines()) == 131
    assert len(json.loads(cli("query", "documents_under", "concept=D6", "--json"))) == 130
    assert "Shortened to 100 rows" in cli("query", "documents_under", "concept=D6")
    cli("query", "documents_under", "concept=Angina", "-o", tmp_path / "none.csv")
    assert (tmp_path / "none.csv").read_text("utf-8-sig").startswith("document,affirmed")


def test_a_deep_hierarchy_is_followed_to_its_end(empty, tmp_path):
    rows = (f"C{at},Level {at},{f'C{at - 1}' if at else ''}\n" for at in range(40))
    (tmp_path / "deep.csv").write_text("id,name,parents\n" + "".join(rows))
    empty.load_ontology(tmp_path / "deep.csv")
    assert len(empty.query("ancestors", concept="C39")) == len(empty.query("descendants", concept="C0")) == 39
    assert empty.query("path", **{"from": "C39", "to": "C0"})[0]["hops"] == 39
