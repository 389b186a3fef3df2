"""The HTML reports, and their parts for Jupyter. All text is escaped; there is no script and nothing is fetched.

The templates take plain records, and compute nothing but the layout.
"""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from medgraph._util.files import StrPath
from medgraph._util.outputs import REPORT, write_output
from medgraph.extract.flags import FLAGS
from medgraph.graphs.evidence import signed
from medgraph.report import drawing, highlights
from medgraph.report.evidence_drawing import evidence_layout


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.globals.update(drawing=drawing, highlights=highlights, evidence_layout=evidence_layout)
    environment.globals.update(signed=signed, flags=FLAGS)
    return environment


def fragment(macro: str, subject: Any) -> str:
    """One macro of `parts.html`, with its style."""
    parts: Any = _templates().get_template("parts.html").module
    return f'{parts.style()}<div class="medgraph">{getattr(parts, macro)(subject)}</div>'


def write_page(name: str, path: StrPath, **content: Any) -> None:
    write_output(path, REPORT, _templates().get_template(f"{name}.html").render(content).encode())


def write_explanations(explanations: list[tuple[str, Any]], path: StrPath) -> None:
    """`explanations` pairs each document's id with its explanation."""
    write_page("explanations", path, explanations=explanations)
