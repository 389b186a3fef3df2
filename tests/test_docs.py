"""Runs the manual's examples, page by page, in the demo's home."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from medgraph.demo import NEW_NOTES, NOTES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python|cypher)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "path", [path for path in PAGES if BLOCK.search(path.read_text())], ids=lambda path: path.name
)
def test_examples(path, demo, cypher_on, tmp_path):
    workspace, _ = demo
    shutil.copy(NOTES, tmp_path / "notes.csv")
    shutil.copy(NEW_NOTES, tmp_path / "new_notes.csv")
    search = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"MEDGRAPH_HOME": str(workspace.home), "PATH": search}

    def run(*command):
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )
        assert not result.returncode, (command, result.stderr)
        return result.stdout

    try:
        for language, code in BLOCK.findall(path.read_text()):
            if language == "cypher":
                cypher_on(workspace)(code)
            elif language == "python":
                run(sys.executable, "-c", code)
            else:
                for line in code.splitlines():
                    assert line.partition("# => ")[2] in run("sh", "-c", line), line
    finally:
        if edits := workspace.curator().edits():
            workspace.curator().undo([edit["id"] for edit in edits])


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_to_files_lead_somewhere(path):
    targets = re.findall(r"\]\((?!https://)([^)#]+)", path.read_text())
    assert [target for target in targets if not (path.parent / target).exists()] == []
