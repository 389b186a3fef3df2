import pytest

from medgraph import ReadOptions
from medgraph.errors import InputError
from medgraph.evaluation.saved_model import evaluate_model
from medgraph.loader.documents import Document
from medgraph.loader.rolling_up import rolled_up
from medgraph.ontology.code_set import CodeSet

CODES = CodeSet(
    "own",
    ["H", "H.1", "H.2", "L", "L.1", "L.2", "B"],
    ["Heart", "Angina", "Palpitations", "Lung", "Asthma", "Pneumonia", "Both"],
    [[] for _ in range(7)],
    [[], [0], [0], [], [3], [3], [0, 3]],
)


def test_a_code_on_two_branches_makes_two_labels():
    documents = rolled_up([Document("1", "", ["b"]), Document("2", "", ["H1"]), Document("3", "")], CODES, 1)
    assert [(each.labels, each.multilabel) for each in documents] == [
        (["H", "L"], True),
        (["H"], False),
        ([], False),
    ]


def test_two_tables_are_trained_and_evaluated_at_a_level(workspace, tmp_path):
    given = [("Angina", "H1"), ("Palpitations", "H.2"), ("Asthma", "l.1"), ("Pneumonia", "L.2")] * 4
    notes = [{"id": at, "stay": at, "text": f"{name} on day {at}."} for at, (name, _) in enumerate(given)]
    (tmp_path / "codes.csv").write_text(
        "stay,code\n" + "".join(f"{at},{code}\n" for at, (_, code) in enumerate(given))
    )
    read = ReadOptions(labels=tmp_path / "codes.csv", on="stay")
    stored = workspace.ingest(notes, "stays", read=read)
    with pytest.raises(InputError, match="--roll-up needs"):
        workspace.train(stored, roll_up=1)

    model = workspace.train(stored, codes=CODES, roll_up=1)
    assert model.classes == ["H", "L"]
    assert model.predict(["Asthma."]) == ["L"]
    assert {label for each in stored.documents() for label in each.labels} == {"H.1", "H.2", "L.1", "L.2"}
    for result in (
        workspace.evaluate(stored, roll_up=1, folds=2),
        evaluate_model(model, notes, codes=CODES, read=read),
    ):
        assert [row["label"] for row in result.methods["graph"]["classes"]] == ["H", "L"]
    with pytest.raises(InputError, match="Give --codes"):
        evaluate_model(model, notes, read=read)
