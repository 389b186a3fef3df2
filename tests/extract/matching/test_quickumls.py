import json
import os
from importlib.util import find_spec

import pytest

from medgraph import ExtractOptions, load_model
from medgraph.extract.matching.quickumls import index_folder

pytestmark = pytest.mark.skipif(
    not (find_spec("quickumls") or os.environ.get("CI")), reason="needs the quickumls extra"
)


def test_quickumls_matches_approximately_and_keeps_negation_and_edits(workspace):
    workspace.curator().add_synonym("ticker trouble", "D1")
    text = "Has atrial fibrillations and ticker trouble. No pneumonia."

    def found(**options):
        return [
            (each["concept"], each["negated"])
            for each in workspace.extract([text], ExtractOptions(engine="quickumls", **options))[0]
        ]

    assert found() == [("D4", False), ("D1", False), ("D8", True)]
    assert found(threshold=1.0) == found(window=1) == [("D1", False), ("D8", True)]


def test_training_and_a_users_own_index(workspace, notes_file, cli, tmp_path):
    cli("train", notes_file, "--method", "kernel", "--extractor", "quickumls", "-o", tmp_path / "model")
    assert load_model(tmp_path / "model").predict(["Bad asthma."]) == ["lung"]
    own = index_folder(workspace.vocabulary())
    line = cli("extract", "--text", "Bad asthma.", "--quickumls-index", own, "--similarity", "dice")
    assert json.loads(line)["mentions"][0]["concept"] == "D7"
    assert "no QuickUMLS index" in cli("extract", "--text", "x", "--quickumls-index", tmp_path, fails=True)
