import csv
import json

import networkx as nx
import polars as pl
import py2neo
import pytest
from python_calamine import CalamineWorkbook

from medgraph.report.output import json_lines, write_rows

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script>'


def test_reports_work_offline_and_show_markup_as_text(workspace, notes_file, tmp_path, cli, page):
    with notes_file.open("a", newline="") as stream:
        csv.writer(stream).writerow(["<b>odd</b>", "lung", "p", f"Angina and heart failure. {MARKUP}"])
    cli("evaluate", notes_file, "--folds", 3, "--report", tmp_path / "evaluation.html")
    cli("train", notes_file, "-o", tmp_path / "model")
    cli("explain", tmp_path / "model", notes_file, "--report", tmp_path / "explanations.html")
    for name, parts in (
        ("evaluation", ["tfidf", "Confusion matrix", "Calibration", "Most telling", "Pneumonia; "]),
        ("explanations", ["Counted as"]),
    ):
        path = tmp_path / f"{name}.html"
        page.goto(path.as_uri())
        assert all(
            part in page.inner_text("body") for part in [MARKUP, "<b>odd</b>", "contains note text", *parts]
        )
        assert page.locator("img, script, b").count() == 0 and page.title() == f"medgraph {name}"
        assert page.locator("mark").count() and page.locator("svg.graph rect").count()
        assert path.stat().st_mode & 0o777 == 0o600
    assert all(url.startswith("file:") for url in page.requested)


def test_documents_and_explanations_display_in_jupyter(workspace, dataset):
    assert ">Angina</mark>" in workspace.document("h3")._repr_html_()
    shown = workspace.train(dataset).explain([f"Emphysema {MARKUP}"])[0]._repr_html_()
    assert "Emphysema &gt; Lung Diseases" in shown and "<script>" not in shown


def test_a_graph_converts_to_networkx_graphml_and_py2neo(workspace, dataset, cypher, tmp_path):
    view = workspace.document("h4")
    view.write_graphml(tmp_path / "graph.graphml")
    graph = nx.read_graphml(tmp_path / "graph.graphml")
    assert sorted(graph.edges) == [("D4", "D1"), ("D5", "D1")] and graph.nodes["D1"]["mentioned"] is False

    reach = workspace.db.start()
    server = py2neo.Graph(reach.uri, auth=(reach.username, reach.password))
    stored = server.run(
        "MATCH (:Document {id: 'h4'})-[:CONTAINS]->(a)-[link:LINK]->(b) RETURN a, link, b"
    ).to_subgraph()

    def links(subgraph):
        return sorted(
            (link.start_node["name"], link["weight"], sorted(link.end_node.labels))
            for link in subgraph.relationships
        )

    assert links(view.to_py2neo()) == links(stored)
    server.create(view.to_py2neo())
    assert cypher("MATCH (a {concept: 'D5'})-[:LINK]->(b) RETURN b.name AS name") == [
        {"name": "Heart Diseases"}
    ]


@pytest.mark.parametrize("text", ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", " =1", "\t=1"])
def test_text_never_becomes_a_formula(tmp_path, text):
    for name in ("out.csv", "out.xlsx"):
        write_rows(tmp_path / name, [json_lines([{"id": "-5", "text": text}])])
    assert list(csv.reader((tmp_path / "out.csv").open(newline="")))[1] == ["-5", f"'{text}"]
    assert CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(
        0, load_merged_cells=False
    ).to_python()[1] == ["-5", text]


def test_json_and_parquet_keep_types(tmp_path):
    rows = [
        {"id": "007", "label": None, "top": []},
        {"id": "8", "label": "NA", "top": [{"label": "NA", "probability": 0.5}]},
    ]
    for name in ("out.json", "out.parquet"):
        write_rows(tmp_path / name, (json_lines([row]) for row in rows))
    assert (
        json.loads((tmp_path / "out.json").read_text())
        == pl.read_parquet(tmp_path / "out.parquet").to_dicts()
        == rows
    )
