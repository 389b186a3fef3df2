"""A server that others configure and use: its timeouts, its administrators, and read-only databases."""

import time
from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest

from medgraph import Workspace, settings
from medgraph.errors import DatabaseError, ReadOnlyDatabase
from medgraph.server import managed

pytestmark = pytest.mark.server

LOCK_HOLDER = "SHOW TRANSACTIONS YIELD transactionId, activeLockCount WHERE activeLockCount > 0 RETURN transactionId AS id"


@pytest.fixture(scope="module")
def host(tmp_path_factory, terms_file):
    with Workspace(tmp_path_factory.mktemp("host")) as workspace:
        try:
            workspace.load_ontology(terms_file)
            workspace.curator().add_synonym("wheezy fit", "Asthma")
            workspace.ingest(
                [{"text": "Asthma.", "label": "lung"}, {"text": "Angina.", "label": "heart"}], "ward"
            )
            yield workspace
        finally:
            workspace.db.stop()


@pytest.fixture
def guest_of(host, tmp_path, monkeypatch):
    """Restarts the host with more settings, and gives a workspace that has it as its own server."""

    def restart(*lines):
        own = managed.configuration
        monkeypatch.setattr(managed, "configuration", lambda *given: own(*given) + "\n".join(lines))
        host.db.stop()
        return Workspace(tmp_path, replace(host._session.server.start(), database=None))

    return restart


def test_the_lock_outlasts_the_servers_timeout(host, guest_of):
    with guest_of("db.transaction.timeout=4s", "db.transaction.monitor.check.interval=200ms") as guest:
        for _ in range(10):  # a server that has just started is slow enough to time out
            with suppress(DatabaseError):
                guest.curator().undo(guest.curator().block("fever")[0]["id"])
                break
        with guest._session.writing():
            time.sleep(5)
            assert guest.curator().undo(guest.curator().block("fever")[0]["id"])


def test_a_writer_that_loses_the_lock_commits_nothing_more(workspace, cypher, tmp_path):
    with Workspace(tmp_path, workspace.db.start()) as guest:
        with pytest.raises(DatabaseError, match="write lock"), guest._session.writing():
            (holder,) = cypher(LOCK_HOLDER)
            cypher("TERMINATE TRANSACTION $id", id=holder["id"])
            guest.curator().block("fever")
        assert guest.curator().edits() == []
        assert guest.curator().block("fever")


def test_a_read_only_database_serves_whatever_only_reads(guest_of):
    with guest_of("server.databases.default_to_read_only=true") as guest:
        assert guest.extract(["A wheezy fit."])[0][0]["concept"] == "D7"
        assert [each.labels for each in guest.dataset().documents()] == [["lung"], ["heart"]]
        assert len(guest.query("documents_under", concept="Illness")) == 2
        assert len(guest.curator().edits()) == 1
        assert guest.train(method="kernel").predict(["Angina"]) == ["heart"]
        with pytest.raises(ReadOnlyDatabase, match="has to write"):
            guest.curator().block("fever")


def test_the_default_database_is_the_users_home_database(tmp_path, terms_file, monkeypatch):
    own = managed.configuration
    monkeypatch.setattr(
        managed, "configuration", lambda *given: own(*given) + "initial.dbms.default_database=ward"
    )
    server = managed.ManagedServer(tmp_path / "host")
    try:
        reach = server.start()
        monkeypatch.setenv("MEDGRAPH_NEO4J_URI", reach.uri)
        monkeypatch.setenv("MEDGRAPH_NEO4J_PASSWORD", reach.password)
        assert settings.own_server().database is None
        with Workspace(tmp_path / "guest") as guest:
            assert guest.load_ontology(terms_file)["concepts"] == 21
            assert "db" not in parse_qs(urlsplit(guest.browser_link()).query)
    finally:
        server.stop()
