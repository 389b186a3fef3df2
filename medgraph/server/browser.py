"""The style, guide and favourites for Neo4j Browser, made from the query library."""

import io
import zipfile
from pathlib import Path

import jinja2

from medgraph._util.files import write_private
from medgraph.store.library import Query, literal, queries_in, query

_FILES = Path(__file__).with_name("templates")
_EXAMPLES = {"concept": "D006331", "from": "D009203", "to": "D006333"}


def _parameter_command(each: Query) -> str:
    values = {name: _EXAMPLES.get(name, f"your {name}") for name in each.parameters} | each.defaults
    return (
        f":param {{{', '.join(f'{name}: {literal(value)}' for name, value in values.items())}}}"
        if values
        else ""
    )


def write_browser_files(folder: Path) -> list[Path]:
    library = sorted(queries_in(), key=lambda each: each.name != "document_graph")
    guide = jinja2.Template((_FILES / "guide.html").read_text("utf-8"), autoescape=True).render(
        queries=[(each, _parameter_command(each)) for each in library],
        documents=query("documents").inlined({}),
    )
    favourites = io.BytesIO()
    with zipfile.ZipFile(favourites, "w") as archive:
        for each in library:
            archive.writestr(f"medgraph/{each.name}.cypher", each.text)
    contents = {
        "medgraph.grass": (_FILES / "medgraph.grass").read_bytes(),
        "medgraph.html": guide.encode(),
        "medgraph-favourites.zip": favourites.getvalue(),
    }
    for name, content in contents.items():
        write_private(folder / name, content)
    return [folder / name for name in contents]
