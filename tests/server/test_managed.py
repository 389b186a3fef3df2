import hashlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import neo4j
import psutil
import pytest

from medgraph import Workspace
from medgraph.errors import DownloadError, InputError
from medgraph.server import programs


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDGRAPH_HOME", str(tmp_path / "home"))
    with Workspace() as workspace:
        yield workspace
        workspace.db.stop()


def port_of(uri):
    return int(uri.rpartition(":")[2])


@pytest.mark.server
def test_the_servers_life(fresh, cli, cypher_on):
    assert json.loads(cli("db", "status", "--json"))["running"] is False
    with ThreadPoolExecutor(2) as threads:
        one, other = threads.map(lambda _: json.loads(cli("db", "start", "--json")), range(2))
    assert one == other
    server = psutil.Process(one["pid"])
    listening = {
        each.laddr.ip.removeprefix("::ffff:") for each in server.net_connections() if each.status == "LISTEN"
    }
    assert listening == {"127.0.0.1"}
    reach = json.loads(cli("db", "credentials", "--json"))
    assert len(reach["password"]) >= 32 and reach["password"] not in " ".join(server.cmdline())
    assert (fresh.home / "neo4j/server.json").stat().st_mode & 0o077 == 0
    reporting = (
        "SHOW SETTINGS YIELD name, value WHERE name =~ '.*(usage_report|telemetry).*' RETURN DISTINCT value"
    )
    assert cypher_on(fresh)(reporting) == [{"value": "false"}]

    os.kill(one["pid"], signal.SIGKILL)
    assert json.loads(cli("db", "credentials", "--json")) == reach
    cli("db", "stop")
    with socket.create_server(("127.0.0.1", taken := port_of(reach["uri"]))):
        assert "is taken" in cli("db", "start", fails=True, MEDGRAPH_BOLT_PORT=str(taken))
        assert port_of(json.loads(cli("db", "start", "--json"))["uri"]) != taken


def test_an_own_server_is_used_only_when_named_to_medgraph(workspace, notes_file, tmp_path, cli):
    reach = workspace.db.start()
    own = {
        "MEDGRAPH_HOME": str(tmp_path / "other"),
        "MEDGRAPH_NEO4J_URI": reach.uri,
        "MEDGRAPH_NEO4J_PASSWORD": reach.password,
    }
    cli("ingest", notes_file, **own)
    assert len(workspace.datasets()) == 1 and not (tmp_path / "other/neo4j").exists()
    assert "password" in cli("dataset", "list", fails=True, **own | {"MEDGRAPH_NEO4J_PASSWORD": "wrong"})
    assert "own server" in cli("db", "stop", fails=True, **own)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        uri = f"bolt://127.0.0.1:{closed.getsockname()[1]}"
        assert "Cannot reach" in cli("ingest", notes_file, fails=True, **own | {"MEDGRAPH_NEO4J_URI": uri})
    plain = {
        "MEDGRAPH_HOME": str(tmp_path / "other"),
        "MEDGRAPH_NEO4J_URI": "",
        "NEO4J_URI": reach.uri,
        "NEO4J_PASSWORD": reach.password,
    }
    assert json.loads(cli("dataset", "list", "--json", **plain)) == []


def test_backup_and_restore_with_edits(workspace, dataset, contents, tmp_path, cli):
    if os.environ.get("MEDGRAPH_NEO4J_URI"):
        pytest.skip("backups are for the managed server")
    workspace.curator().add_synonym("wheezy fit", "Asthma", why="ward slang")
    workspace.curator().label("h1", "lung")
    before = contents()
    workspace.db.backup(backup := tmp_path / "backup.dump")
    assert backup.stat().st_mode & 0o777 == 0o600
    dataset.delete()
    after = contents()
    (tmp_path / "cut.dump").write_bytes(backup.read_bytes()[:5000])
    with pytest.raises(InputError, match="unchanged"):
        workspace.db.restore(tmp_path / "cut.dump")
    assert contents() == after
    cli("db", "restore", backup)
    assert contents() == before
    (replaced,) = (workspace.home / "backups").iterdir()
    workspace.db.restore(replaced, keep_copy=False)
    assert contents() == after


def test_extract_needs_no_server_while_nothing_changed(workspace, cli):
    if os.environ.get("MEDGRAPH_NEO4J_URI"):
        pytest.skip("only the managed server's changes can be seen from outside")
    workspace.curator().add_synonym("wheezy fit", "Asthma")
    first = cli("extract", "--text", "wheezy fit")
    workspace.db.stop()
    assert cli("extract", "--text", "wheezy fit") == first and "D7" in first
    assert not workspace.db.status()["running"]


def test_extract_needs_no_driver_while_nothing_changed_and_misses_no_edit(workspace, cypher):
    if os.environ.get("MEDGRAPH_NEO4J_URI"):
        pytest.skip("only the managed server is asked over HTTP")

    def extract():
        """Whether it found the term, and whether it loaded the driver."""
        command = [sys.executable, "-X", "importtime", "-m", "medgraph", "extract", "--text", "asthma"]
        result = subprocess.run(command, capture_output=True, text=True, check=True)
        return "D7" in result.stdout, " neo4j\n" in result.stderr

    workspace.extract(["asthma"])
    assert extract() == (True, False)
    cypher("CREATE (:BlockedTerm {text: 'asthma'})")
    assert extract() == (False, True)
    assert extract() == (False, False)


def test_an_edit_that_may_have_come_as_the_server_stopped_is_not_missed(workspace, monkeypatch):
    if os.environ.get("MEDGRAPH_NEO4J_URI"):
        pytest.skip("only the managed server is ours to stop")
    reach, terminate = workspace.db.start(), psutil.Process.terminate
    with neo4j.GraphDatabase.driver(reach.uri, auth=(reach.username, reach.password)) as browser:
        browser.execute_query("RETURN 1")

        def edit_and_terminate(process):
            browser.execute_query("CREATE (:BlockedTerm {text: 'asthma'})")
            terminate(process)

        monkeypatch.setattr(psutil.Process, "terminate", edit_and_terminate)
        workspace.db.stop()
    assert workspace.extract(["asthma"]) == [[]]


def test_a_backup_where_every_stop_is_a_kill_as_on_windows(
    workspace, dataset, contents, tmp_path, monkeypatch
):
    if os.environ.get("MEDGRAPH_NEO4J_URI"):
        pytest.skip("backups are for the managed server")
    before = contents()
    monkeypatch.setattr(psutil.Process, "terminate", psutil.Process.kill)
    workspace.db.backup(tmp_path / "backup.dump")
    dataset.delete()
    workspace.db.restore(tmp_path / "backup.dump", keep_copy=False)
    assert contents() == before


def test_a_cut_off_or_altered_download_is_never_kept(tmp_path, monkeypatch):
    content, served = b"a jar" * 999, []

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path.endswith(".jar") else 404)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(served[-1])

    jar = {
        "group": "a.b",
        "artifact": "c",
        "classifier": "",
        "version": "1",
        "sha256": hashlib.sha256(content).hexdigest(),
    }
    with HTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        monkeypatch.setenv("MEDGRAPH_MAVEN_REPOSITORY", f"http://127.0.0.1:{mirror.server_port}")
        for wrong in (content[:100], content.upper()):
            served.append(wrong)
            with pytest.raises(DownloadError, match="again"):
                programs.fetch_jar(jar, tmp_path)
            assert not list(tmp_path.rglob("*.jar"))
        served.append(content)
        programs.fetch_jar(jar, tmp_path)
        mirror.shutdown()
    assert [path.read_bytes() for path in tmp_path.rglob("*.jar")] == [content]


def test_the_compose_file():
    if not (compose := shutil.which("docker-compose")):
        assert not os.environ.get("CI"), "CI must install docker-compose"
        pytest.skip("docker-compose is not installed")
    command = [compose, "-f", Path(__file__).parents[2] / "docker-compose.yml", "config", "--format", "json"]
    assert subprocess.run(command, capture_output=True, check=False).returncode
    service = json.loads(
        subprocess.check_output(command, env=os.environ | {"MEDGRAPH_NEO4J_PASSWORD": "x" * 8})
    )["services"]["neo4j"]
    assert service["image"] == f"neo4j:{programs.neo4j_version()}-community"
    assert (
        {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}
        and service["volumes"]
        and service["healthcheck"]
    )


def test_the_container_refuses_a_password_with_a_slash_and_does_not_log_it():
    compose = (Path(__file__).parents[2] / "docker-compose.yml").read_text()
    script = compose.partition("      - |\n")[2].partition("    command:")[0].replace("$$", "$")
    script = script.replace("/startup/docker-entrypoint.sh", "echo started")

    def start(password):
        environment = os.environ | {"NEO4J_AUTH": f"neo4j/{password}"}
        return subprocess.run(
            ["bash", "-c", script, "neo4j"], env=environment, capture_output=True, text=True, check=False
        )

    assert start("long-secret").stdout == "started neo4j\n"
    refused = start("long/secret")
    assert refused.returncode and "without /" in refused.stderr
    assert "secret" not in refused.stderr + refused.stdout
