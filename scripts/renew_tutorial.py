"""Runs docs/tutorial.md in an empty home, and writes what each `sh` block prints into the `text` block after it."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from medgraph import Workspace

PAGE = Path(__file__).parents[1] / "docs" / "tutorial.md"
EXAMPLE = re.compile(r"(^```(sh|python)\n(.*?)^```\n)(\n```text\n.*?^```\n)?", re.DOTALL | re.MULTILINE)


def main() -> None:
    if os.environ.get("MEDGRAPH_NEO4J_URI"):
        sys.exit("Unset MEDGRAPH_NEO4J_URI: the tutorial gets a database of its own.")
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder, "home")) as workspace:
        search = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = os.environ | {"MEDGRAPH_HOME": str(workspace.home), "PATH": search}

        def renewed(example: re.Match[str]) -> str:
            block, language, code, shown = example.groups()
            commands = (
                [[sys.executable, "-c", code]]
                if language == "python"
                else [["sh", "-c", line] for line in code.splitlines()]
            )
            printed = [
                subprocess.check_output(each, cwd=folder, env=environment, text=True).strip()
                for each in commands
            ]
            output = "\n\n".join(filter(None, printed))
            return f"{block}\n```text\n{output}\n```\n" if shown else block

        try:
            PAGE.write_text(EXAMPLE.sub(renewed, PAGE.read_text("utf-8")), "utf-8")
        finally:
            workspace.db.stop()


if __name__ == "__main__":
    main()
