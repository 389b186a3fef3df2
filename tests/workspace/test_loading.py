import shutil

import pytest

from medgraph import Workspace
from medgraph.errors import InputError
from medgraph.workspace import loading

OTHER = "id,name,synonyms,parents,codes\nC1,Bronchial asthma,asthma,C2,OLD:D7\nC2,Airway trouble,,C1|C2,\n"


@pytest.fixture
def other(tmp_path):
    (tmp_path / "other.csv").write_text(OTHER)
    return tmp_path / "other.csv"


def found(workspace, text):
    return [mention["concept"] for mention in workspace.extract([text])[0]]


def test_search_and_show(workspace):
    assert [row["id"] for row in workspace.search("pneumonia")] == ["D8", "D15"]
    shown = workspace.concept("heart attack")
    assert (shown["id"], shown["parents"]) == ("D2", [{"id": "D1", "name": "Heart Diseases"}])


def test_a_new_vocabulary_extracts_again_and_moves_or_keeps_edits(
    workspace, dataset, other, terms_file, cypher
):
    model = workspace.train(dataset)
    workspace.curator().add_synonym("wheezy fit", "D7")
    workspace.curator().add_synonym("ticker pain", "D5")
    report = workspace.load_ontology(other)
    assert [report[key] for key in ("cycles", "self_loops", "edits_moved", "edits_dormant")] == [
        1,
        1,
        {"D7": "C1"},
        ["D5"],
    ]
    assert found(workspace, "wheezy fit, ticker pain") == ["C1"]
    assert cypher("MATCH (:Document)-[:MENTIONS]->(c) RETURN DISTINCT c.id AS id") == [{"id": "C1"}]
    assert cypher("MATCH (n:GraphNode) RETURN DISTINCT n.name AS name") == [{"name": "Bronchial asthma"}]
    assert model.predict(["Angina"]) == ["heart"]
    workspace.load_ontology(terms_file)
    assert found(workspace, "ticker pain") == ["D5"]


def test_a_bad_file_leaves_the_old_vocabulary(workspace, other, contents):
    before = contents()
    other.write_text(OTHER + "C3,,,,\n")
    with pytest.raises(InputError, match="line 4"):
        workspace.load_ontology(other)
    assert contents() == before and found(workspace, "asthma") == ["D7"]


def test_added_tables_stay_and_can_be_changed_and_removed(workspace, tmp_path, terms_file, contents):
    before = contents()
    (table := tmp_path / "own.csv").write_text(
        "id,name,synonyms,parents\nH1,Ward flu,,D10\nD7,Asthma,tight chest,\n"
    )
    workspace.load_ontology(table, add=True)
    workspace.load_ontology(terms_file)
    assert found(workspace, "ward flu, tight chest") == ["H1", "D7"]
    assert workspace.concept("H1")["parents"][0]["id"] == "D10" and workspace.curator().edits() == []
    table.write_text("id,name\nH2,Ward cold\n")
    workspace.load_ontology(table, add=True)
    assert found(workspace, "ward flu, ward cold") == ["H2"]
    workspace.remove_ontology(table)
    assert contents() == before


def test_a_source_that_takes_over_a_curators_concept_keeps_its_terms(workspace, other):
    workspace.curator().add_concept("C1", "Puffing")
    workspace.load_ontology(other)
    assert found(workspace, "puffing, bronchial asthma") == ["C1", "C1"]


def test_a_lost_index_is_rebuilt_from_the_database(workspace):
    shutil.rmtree(workspace.home / "index")
    with Workspace() as again:
        assert found(again, "heart attack") == ["D2"]


@pytest.mark.server
def test_the_importer_writes_what_transactions_write_and_spares_data(tmp_path, other, monkeypatch, cypher_on):
    other.write_text(OTHER + 'C3,"A ""quoted"", \\ name é",a|b,C1,\n')
    query = "MATCH (c:Concept) RETURN c.id, c.name, c.terms, c.codes, c.source, COLLECT { MATCH (c)-[l]->(p) RETURN [p.id, l.source] ORDER BY p.id } AS up ORDER BY c.id"
    monkeypatch.setattr(loading, "_WORTH_A_RESTART", 0)
    with Workspace(tmp_path / "a home, (odd)") as workspace:
        try:
            workspace.load_ontology(other)
            cypher = cypher_on(workspace)
            imported = cypher(query)
            cypher("CREATE (:Ward)")
            workspace.load_ontology(other)
            assert cypher(query) == imported and len(imported) == 3
            assert cypher("MATCH (n:Ward) RETURN count(n) AS n") == [{"n": 1}]
        finally:
            workspace.db.stop()
