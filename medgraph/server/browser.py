"""The style, guide and favourites for Neo4j Browser, made from the query library."""

import io
import zipfile
from pathlib import Path

import jinja2

from medgraph._util.files import write_private
from medgraph.server.browser_queries import for_browser
from medgraph.store.library import queries_in

_FILES = Path(__file__).with_name("templates")
_LOOKUPS = ("guide/concept", "guide/dataset")  # parts of the other queries


def browser_blocks() -> dict[str, str]:
    """Each query of the library and the guide, by name, ready to run."""
    return {
        each.name.rpartition("/")[2]: for_browser(each)
        for each in (*queries_in(), *queries_in("guide"))
        if each.name not in _LOOKUPS
    }


def write_browser_files(folder: Path) -> list[Path]:
    blocks = browser_blocks()
    guide = jinja2.Template(
        (_FILES / "guide.html").read_text("utf-8"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    purposes = {each.name: each.purpose for each in queries_in()}
    favourites = io.BytesIO()
    with zipfile.ZipFile(favourites, "w") as archive:
        for name, block in blocks.items():
            archive.writestr(f"medgraph/{name}.cypher", block)
    contents = {
        "medgraph.grass": (_FILES / "medgraph.grass").read_bytes(),
        "medgraph.html": guide.render(blocks=blocks, purposes=purposes).encode(),
        "medgraph-favourites.zip": favourites.getvalue(),
    }
    for name, content in contents.items():
        write_private(folder / name, content)
    return [folder / name for name in contents]
