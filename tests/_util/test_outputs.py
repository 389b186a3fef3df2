import shutil
import subprocess
import sys

import pandas as pd
import pytest

from medgraph import Extractor, GraphClassifier, extract_file, load_model, predict_file
from medgraph.batch import prediction_rows
from medgraph.errors import InputError
from medgraph.extract.flags import FLAGS
from medgraph.loader.documents import Document
from medgraph.report.output import FORMATS, json_lines, write_rows

NOTES = [{"id": "1", "body": "Asthma.", "label": "lung"}, {"id": "2", "body": "Angina.", "label": "heart"}]


@pytest.fixture
def model(vocabulary, notes):
    return GraphClassifier(vocabulary).fit(*notes).model_


def refused(path, write):
    before = path.read_bytes()
    with pytest.raises(InputError, match=r"exists and is not|the input"):
        write(path)
    return path.read_bytes() == before


@pytest.mark.parametrize("suffix", FORMATS)
def test_results_replace_results_and_nothing_else(model, tmp_path, suffix):
    def predict(path, **how):
        predict_file(model, ["Asthma."], path, **how)

    out = tmp_path / f"out{suffix}"
    extract_file(model.extractor, ["Asthma."], out)
    predict(out, top=2, keep=["text"])
    predict(out)
    assert refused(out, model.save)

    own = tmp_path / f"notes{suffix}"
    for _ in range(2):  # a query may replace its own rows
        write_rows(own, [json_lines(NOTES)])
    assert refused(own, predict)
    assert refused(own, lambda path: write_rows(path, []))
    assert refused(own, model.save)
    assert refused(own, lambda path: write_rows(path, [json_lines([{"id": "1"}])]))

    saved = tmp_path / f"model{suffix}"
    for _ in range(2):
        model.save(saved)
    assert refused(saved, predict)


def test_an_input_is_refused_though_it_is_a_result(model, tmp_path):
    predict_file(model, ["Asthma."], tmp_path / "a.csv", keep=["text"])
    (tmp_path / "link.csv").symlink_to(tmp_path / "a.csv")
    assert refused(tmp_path / "link.csv", lambda path: predict_file(model, tmp_path / "a.csv", path))


@pytest.mark.parametrize("command", ["extract", "train", "evaluate"])
def test_commands_refuse_each_input_before_they_start(command, tmp_path):
    forms = tmp_path / "forms.csv"
    forms.write_text("cp = chest pain\n")
    arguments = [command, "--text", "cp", "--short-forms", forms, "-o", forms]
    result = subprocess.run([sys.executable, "-m", "medgraph", *arguments], capture_output=True, text=True)
    assert result.returncode and "the input" in result.stderr
    assert forms.read_text() == "cp = chest pain\n"


def test_a_model_keeps_answering_when_its_file_is_overwritten(model, tmp_path):
    model.save(path := tmp_path / "a.model")
    loaded = load_model(path)
    (tmp_path / "other").write_bytes(b"short")
    shutil.copyfile(tmp_path / "other", path)
    assert loaded.classify(["Asthma and cough."]) == model.classify(["Asthma and cough."])


@pytest.mark.parametrize("name", ["m.csv", "m.xlsx"])
def test_pandas_reads_the_flags_of_mentions_as_booleans(vocabulary, tmp_path, name):
    extract_file(Extractor(vocabulary), ["No asthma.", "Nothing here."], tmp_path / name)
    path = tmp_path / name
    table = pd.read_csv(path) if path.suffix == ".csv" else pd.read_excel(path, engine="calamine")
    assert all(table[flag.name].dtype == bool for flag in FLAGS)
    assert table["negated"].tolist() == [True, False]


def test_a_table_loses_neither_a_late_column_nor_digits(tmp_path):
    write_rows(tmp_path / "a.xlsx", [json_lines([{"id": 1}]), json_lines([{"id": 10**17 + 1, "late": "x"}])])
    table = pd.read_excel(tmp_path / "a.xlsx", dtype=str, engine="calamine").fillna("")
    assert table.to_dict("list") == {"id": ["1", str(10**17 + 1)], "late": ["", "x"]}


def test_a_kept_column_never_hides_a_part_of_the_prediction():
    document = Document("1", "Asthma.", columns={"name": "Smith", "ward": 4})
    (row,) = prediction_rows([document], [{"label": "J45", "name": "Asthma"}], ["name", "ward", "TEXT"])
    assert row == {
        "id": "1",
        "label": "J45",
        "name": "Asthma",
        "input_name": "Smith",
        "ward": 4,
        "TEXT": "Asthma.",
    }


def test_a_query_replaces_its_own_earlier_rows(dataset, cli, tmp_path):
    for _ in range(2):
        cli("query", "documents_under", "concept=Asthma", "-o", tmp_path / "rows.csv")
    assert len(pd.read_csv(tmp_path / "rows.csv"))
