import csv

import networkx as nx
import py2neo

from medgraph.report.highlights import marked_notes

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
            part in page.text_content("body") for part in [MARKUP, "<b>odd</b>", "contains note text", *parts]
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


def test_a_mention_inside_another_repeats_no_text():
    spans = [(2, 7), (2, 15), (8, 15)]
    mentions = [{"start": start, "end": end, "name": "", "concept": ""} for start, end in spans]
    ((_, pieces),) = marked_notes("A heart failure.", mentions)
    assert [piece.text for piece in pieces] == ["A ", "heart failure", "."]
