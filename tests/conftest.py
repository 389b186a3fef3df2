import csv
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

import neo4j
import pytest
from hypothesis import settings

from medgraph import Extractor, Workspace, load_vocabulary

DATA = Path(__file__).with_name("data")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"_server", "demo"} & set(item.fixturenames):
            item.add_marker("server")


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """No test may reach the developer's own home or server."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name for name in os.environ if name.startswith("MEDGRAPH_NEO4J_") or name.endswith("_PORT")
        ]:
            patch.delenv(name)
        patch.setenv("MEDGRAPH_HOME", str(tmp_path_factory.mktemp("unused-home")))
        patch.setenv("MEDGRAPH_HEAP", "1g")
        patch.setenv("MEDGRAPH_PAGE_CACHE", "256m")
        yield


@pytest.fixture(scope="session")
def terms_file():
    return DATA / "terms.csv"


@pytest.fixture
def notes_file(tmp_path):
    return Path(shutil.copy(DATA / "notes.csv", tmp_path))


@pytest.fixture(scope="session")
def notes():
    with (DATA / "notes.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    return [row["text"] for row in rows], [row["label"] for row in rows]


@pytest.fixture(scope="session")
def vocabulary(terms_file):
    return load_vocabulary(terms_file)


@pytest.fixture(scope="session")
def mesh():
    return Extractor(load_vocabulary("mesh"))


@pytest.fixture(scope="session")
def clinical():
    return Extractor(load_vocabulary())


@pytest.fixture(scope="session")
def _server(tmp_path_factory):
    """The managed server or, with MEDGRAPH_TEST_NEO4J_URI and _PASSWORD, another one, which is emptied."""
    with Workspace(tmp_path_factory.mktemp("home")) as managed:
        if uri := os.environ.get("MEDGRAPH_TEST_NEO4J_URI"):
            own = {"URI": uri, "PASSWORD": os.environ["MEDGRAPH_TEST_NEO4J_PASSWORD"]}
            yield {"MEDGRAPH_HOME": str(managed.home)} | {
                f"MEDGRAPH_NEO4J_{name}": value for name, value in own.items()
            }
        else:
            yield {"MEDGRAPH_HOME": str(managed.home)}
            managed.db.stop()


def _cypher_on(workspace):
    def run(text, **parameters):
        reach = workspace.db.start()
        with neo4j.GraphDatabase.driver(
            reach.uri, auth=(reach.username, reach.password), notifications_min_severity="OFF"
        ) as driver:
            return [row.data() for row in driver.execute_query(text, parameters).records]

    return run


@pytest.fixture(scope="session")
def cypher_on():
    """Plain Cypher on a workspace's server, as a curator would run it."""
    return _cypher_on


@pytest.fixture
def empty(_server, monkeypatch):
    """A workspace whose database has no nodes. Commands run in the same one."""
    for name, value in _server.items():
        monkeypatch.setenv(name, value)
    with Workspace() as workspace:
        _cypher_on(workspace)("MATCH (n) DETACH DELETE n")
        yield workspace


@pytest.fixture
def workspace(empty, terms_file):
    empty.load_ontology(terms_file)
    return empty


@pytest.fixture
def cypher(empty):
    return _cypher_on(empty)


@pytest.fixture
def dataset(workspace, notes_file):
    return workspace.ingest(notes_file, "notes")


@pytest.fixture
def contents(cypher):
    """Everything in the database, in a form that can be compared."""

    def read():
        nodes = cypher(
            "MATCH (n) WHERE NOT n:MedgraphLock RETURN labels(n) AS labels, properties(n) AS properties"
        )
        links = cypher(
            "MATCH (a)-[r]->(b) RETURN coalesce(a.id, a.name, a.text) AS a, type(r) AS t, properties(r) AS p, coalesce(b.id, b.name) AS b"
        )
        canonical = [
            {
                key: sorted(value.items() if isinstance(value, dict) else value)
                if isinstance(value, dict | list)
                else value
                for key, value in row.items()
            }
            for row in nodes + links
        ]
        return sorted(map(repr, canonical))

    return read


@pytest.fixture(scope="session")
def cli():
    """Runs the real command. Unless `fails`, it must succeed; if so, with one message and no traceback."""

    def run(*arguments, fails=False, cwd=None, **environment):
        command = [sys.executable, "-m", "medgraph", *map(str, arguments)]
        result = subprocess.run(
            command,
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
            cwd=cwd,
            env=os.environ | environment,
            check=False,
        )
        assert "Traceback" not in result.stderr and bool(result.returncode) == fails, result.stderr
        return result.stderr if fails else result.stdout

    return run


@pytest.fixture(scope="session")
def demo(tmp_path_factory, cli):
    """A home in which the demo ran from nothing: its workspace, and what the demo printed."""
    with Workspace(tmp_path_factory.mktemp("demo home")) as workspace:
        try:
            yield (
                workspace,
                cli("demo", cwd=workspace.home, MEDGRAPH_HOME=str(workspace.home), MEDGRAPH_NEO4J_URI=""),
            )
        finally:
            workspace.db.stop()


@pytest.fixture
def messages(caplog):
    caplog.set_level(logging.INFO, "medgraph")
    return caplog


@pytest.fixture
def page():
    """A Chromium page, with every address that it asked for in `page.requested`."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        assert not os.environ.get("CI"), "CI must install Chromium"
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1400, "height": 950})
        page.requested = []

        def record(route):
            page.requested.append(route.request.url)
            local = route.request.url.startswith(("http://localhost:", "file:"))
            route.continue_() if local else route.abort()

        page.context.route("**/*", record)
        page.on("websocket", lambda socket: page.requested.append(socket.url))
        yield page
        browser.close()
