import numpy as np
import pytest
from filelock import FileLock

from medgraph import ExtractOptions, GraphClassifier, KernelClassifier, PrototypeClassifier, Workspace
from medgraph.errors import DatabaseError, InputError
from medgraph.store import connection, library

IDS = [f"{kind}{number}" for kind in "hl" for number in range(1, 7)]


def test_ingest_stores_the_graph_model(dataset, cypher):
    rows = cypher(
        "MATCH (:Dataset {name: 'notes'})<-[:IN]-(d:Document {id: 'h4'})-[m:MENTIONS]->(c), (d)-[:HAS_LABEL]->(l:Label) "
        "RETURN c.id AS id, m.count AS count, m.negated AS negated, m.family AS family, l.name AS label ORDER BY id"
    )
    assert [tuple(row.values()) for row in rows] == [
        ("D4", 1, 0, 0, "heart"),
        ("D5", 1, 0, 0, "heart"),
        ("D7", 0, 0, 1, "heart"),
    ]
    rows = cypher(
        "MATCH (:Document {id: 'h4'})-[:CONTAINS]->(a:Mentioned)-[:LINK]->(b:Added) RETURN a.name AS a, b.name AS b ORDER BY a"
    )
    assert [tuple(row.values()) for row in rows] == [
        ("Angina", "Heart Diseases"),
        ("Atrial Fibrillation", "Heart Diseases"),
    ]


def test_the_kernel_equals_that_of_the_graphs_read_back_from_neo4j(dataset, cypher, vocabulary, notes):
    kernel, documents, concepts = dataset.kernel(fit_on=IDS)
    graphs = np.zeros((len(documents), len(concepts), len(concepts)))
    nodes = "MATCH (d)-[:CONTAINS]->(n)-[:OF]->(c) RETURN d.id AS d, c.id AS a, c.id AS b, n.weight AS w"
    links = "MATCH (d)-[:CONTAINS]->(n)-[l:LINK]->(m), (n)-[:OF]->(a), (m)-[:OF]->(b) RETURN d.id AS d, a.id AS a, b.id AS b, l.weight AS w"
    for row in cypher(nodes) + cypher(links):
        d, a, b = documents.index(row["d"]), concepts.index(row["a"]), concepts.index(row["b"])
        graphs[d, a, b] = graphs[d, b, a] = row["w"]
    flat = graphs.reshape(len(documents), -1)
    flat = flat / np.linalg.norm(flat, axis=1, keepdims=True)
    np.testing.assert_allclose(kernel.toarray(), flat @ flat.T, atol=1e-12)
    np.testing.assert_allclose(dataset.adjacency("l2").matrix.toarray(), graphs[documents.index("l2")])
    trained = (
        KernelClassifier(vocabulary)
        .fit(*notes)
        .model_.scorer.space.features(dataset.export(False).corpus.mentions())
    )
    np.testing.assert_allclose((trained @ trained.T).toarray(), kernel.toarray(), atol=1e-12)


def test_the_similarity_matrix(dataset):
    matrix, concepts = dataset.similarity_matrix()
    asthma, lungs, angina = map(concepts.index, ("D7", "D6", "D5"))
    assert [matrix[asthma, other] for other in (asthma, lungs, angina)] == [1, 0.5, 0]
    assert (matrix != matrix.T).nnz == 0


def test_the_kernel_uses_only_the_labels_of_fit_on(workspace, dataset):
    before = dataset.kernel(fit_on=IDS[1:]).matrix.toarray()
    workspace.curator().label("h1", "lung")
    np.testing.assert_array_equal(dataset.kernel(fit_on=IDS[1:]).matrix.toarray(), before)


def test_without_labels_srw_is_one(workspace):
    view = workspace.ingest([{"id": "a", "text": "Asthma, asthma."}], "plain").document("a")
    assert [(node["name"], node["weight"]) for node in view.nodes] == [("Asthma", 2)]


@pytest.mark.parametrize(
    ("method", "kind"),
    [("graph", GraphClassifier), ("kernel", KernelClassifier), ("prototype", PrototypeClassifier)],
)
def test_both_routes_give_the_same_model(workspace, dataset, notes, method, kind):
    workspace.curator().add_concept("X1", "Walking", parents=["D1"])
    stored = workspace.train(dataset, method)
    np.testing.assert_array_equal(
        stored.predict_proba(notes[0]), kind(workspace.vocabulary()).fit(*notes).predict_proba(notes[0])
    )


def test_ingesting_again_changes_nothing(workspace, dataset, notes_file, contents, cypher):
    identities = "MATCH ()-[r]->() RETURN elementId(r) AS id ORDER BY id"
    before = contents(), cypher(identities)
    assert workspace.ingest(notes_file, "notes").report["graphs_written"] == 0
    assert (contents(), cypher(identities)) == before


def test_two_files_of_one_name_stay_apart(workspace, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "notes.csv").write_text(f"id,text,label\n1,Asthma {folder},{folder}\n")
        workspace.ingest(tmp_path / folder / "notes.csv")
    assert [workspace.dataset(tmp_path / folder / "notes.csv").documents()[0].text for folder in "ab"] == [
        "Asthma a",
        "Asthma b",
    ]
    with pytest.raises(InputError, match="Several datasets"):
        workspace.document("1")


def test_a_changed_file_updates_the_dataset_and_keeps_the_edits_of_vanished_rows(
    workspace, dataset, notes_file, cypher
):
    workspace.curator().label("h1", "lung")
    whole = notes_file.read_text()
    header, _, _, *rest = whole.replace("h3,heart", "h3,lung").splitlines()
    notes_file.write_text("\n".join([header, *rest, "n1,,p,Emphysema"]))
    report = workspace.ingest(notes_file, "notes").report
    assert [report[key] for key in ("new", "changed", "vanished", "vanished_with_edits", "unlabelled")] == [
        1,
        1,
        ["h1", "h2"],
        1,
        1,
    ]
    assert workspace.train(dataset).facts["documents"] == 10
    assert not cypher("MATCH (n) WHERE n.text CONTAINS 'last week' RETURN n")
    notes_file.write_text(whole)
    assert [each.labels for each in workspace.ingest(notes_file, "notes").documents()[:3]] == [
        ["lung"],
        ["heart"],
        ["heart"],
    ]


def test_labels_that_differ_in_case_or_spaces_are_merged_aloud(workspace, messages):
    rows = [
        {"text": f"note {at}", "label": label}
        for at, label in enumerate(["Heart", "heart ", "Heart", "Ｈeart.", "lung"])
    ]
    assert workspace.train(rows, dataset="mixed").classes == ["Heart", "lung"]
    assert "'heart' is read as 'Heart'" in messages.text


def test_a_dataset_remembers_its_options(workspace, notes_file):
    dataset = workspace.ingest(notes_file, "notes", extract=ExtractOptions(types=["chemical"]))
    assert dataset.similarity_matrix().concepts == ["M1", "M2"]
    assert workspace.train(dataset="notes").options.types == ("chemical",)
    assert workspace.train(notes_file, dataset="notes").options.types == ("chemical",)


def test_graphs_can_wait_until_they_are_asked_for(workspace, notes_file, cypher):
    workspace.ingest(notes_file, "notes", graphs=False)
    workspace.browser_link("l1")
    assert cypher("MATCH (d)-[:CONTAINS]->() RETURN DISTINCT d.id AS id") == [{"id": "l1"}]


def test_similar_documents(dataset):
    nearest = dataset.similar("h3", 2)
    assert [row["labels"] for row in nearest] == [["heart"]] * 2 and "Angina" in nearest[0][
        "shared"
    ] + nearest[1]["shared"]
    assert 1 > nearest[0]["similarity"] >= nearest[1]["similarity"] > 0


def test_removing_documents_and_datasets_leaves_the_rest(workspace, notes_file, contents, cypher):
    cypher("CREATE (:Ward {name: 'east'})")
    before = contents()
    dataset = workspace.ingest(notes_file, "notes")
    workspace.curator().label("h1", "lung")
    workspace.store_predictions(
        workspace.train(dataset, "prototype", references={"heart": "Angina"}), dataset
    )
    dataset.remove(["h1"])
    assert len(dataset) == 11 and workspace.curator().edits() == []
    dataset.delete()
    assert contents() == before


def test_another_programs_database_is_refused(empty, cypher, terms_file, contents):
    cypher("CREATE (:Document {id: 'theirs'})")
    before = contents()
    with pytest.raises(DatabaseError, match="did not make"):
        empty.load_ontology(terms_file)
    assert contents() == before


def test_a_newer_database_is_refused(workspace, cypher):
    cypher("MATCH (record:Medgraph) SET record.format = 99")
    with pytest.raises(DatabaseError, match="Upgrade medgraph"):
        workspace.vocabulary()


def test_a_changed_similarity_query_changes_the_model(workspace, dataset, monkeypatch):
    def similarities(**parameters):
        return workspace.train(dataset, "kernel", **parameters).scorer.space.similarity.tolist()

    assert (similarities(), similarities(similarity=0.2)) == ([0.5] * 9, [0.2] * 9)
    text = library.query("similarity").text.replace(
        "$similarity AS", "CASE parent.id WHEN 'D1' THEN 0.9 ELSE 0 END AS"
    )
    changed = {"similarity": library.Query("similarity", text)}
    monkeypatch.setattr(connection, "query", lambda name: changed.get(name) or library.query(name))
    assert similarities() == [0.9] * 4


def test_counting_all_mentions_widens_the_similarity_query(workspace):
    rows = [{"text": "Lung disease, no asthma.", "label": "a"}, {"text": "Angina.", "label": "b"}]
    links = [
        len(workspace.train(rows, "kernel", dataset="few", count_all=count_all).scorer.space.similarity)
        for count_all in (False, True)
    ]
    assert links == [0, 1]


def test_reading_takes_no_lock_and_writes_nothing(workspace, dataset, contents):
    with FileLock(
        workspace.home / "locks" / "write.lock"
    ):  # a writer in this thread would fail, or wait for ever
        before = contents()
        assert len(dataset.documents()) == len(dataset) == workspace.train(dataset).facts["documents"]
        assert dataset.similar("h1") and workspace.query("documents_under", concept="D1")
        assert workspace.curator().edits() == [] and contents() == before
    workspace.curator().block("asthma")
    before = contents()
    assert len(dataset.documents()) == 12 and contents() == before


@pytest.mark.parametrize(
    "read", [lambda dataset: dataset.documents(), lambda dataset: dataset.export(True).documents]
)
def test_a_reader_that_a_writer_overtakes_reads_again(workspace, dataset, notes_file, monkeypatch, read):
    together = connection.Database.together

    def overtaken(database, steps):
        rows = together(database, steps)
        if steps and steps[0][0] == "dataset/texts":
            monkeypatch.setattr(connection.Database, "together", together)
            notes_file.write_text(notes_file.read_text().replace("h1,", "first,"))
            with Workspace() as other:
                other.ingest(notes_file, "notes")
        return rows

    monkeypatch.setattr(connection.Database, "together", overtaken)
    assert read(dataset)[0].id == "first"
