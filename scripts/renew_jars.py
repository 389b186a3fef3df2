"""Rewrite medgraph/server/jars.tsv for a Neo4j version. Needs Maven.

    python scripts/renew_jars.py 5.26.30 5.24.0

Then set the same server version in docker-compose.yml.
"""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>local</groupId><artifactId>jars</artifactId><version>1</version><dependencies><dependency>
<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>
</dependency></dependencies></project>"""
LINE = re.compile(r"\s+([^:\s]+):([^:]+):jar:(?:([^:]+):)?([^:]+):(?:compile|runtime):(.+?\.jar)")


def resolve(group: str, artifact: str, version: str) -> list[tuple[str, ...]]:
    """Group, artifact, classifier, version and local path of an artifact and all that it needs to run."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(group, artifact, version))
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename=true", "-DoutputFile=list.txt"]
        subprocess.run(["mvn", "-q", "-B", "dependency:list", *options], cwd=folder, check=True)
        return [found.groups("") for found in LINE.finditer(Path(folder, "list.txt").read_text())]


def main(server: str, browser: str) -> None:
    jars = resolve("org.neo4j", "neo4j", server) + resolve("org.neo4j.client", "neo4j-browser", browser)
    rows = sorted(
        "\t".join([*jar[:4], hashlib.sha256(Path(jar[4]).read_bytes()).hexdigest()]) for jar in jars
    )
    target = Path(__file__).parents[1] / "medgraph" / "server" / "jars.tsv"
    target.write_text("\n".join(["group\tartifact\tclassifier\tversion\tsha256", *rows, ""]))


if __name__ == "__main__":
    main(*sys.argv[1:])
