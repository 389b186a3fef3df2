"""An editable install finds every module, so only this shows what a wheel would lack."""

import pkgutil
import tomllib
from pathlib import Path


def test_pyproject_lists_every_package():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
    found = {"medgraph", "medgraph.loader", "medgraph.cypher"}
    for root in list(found):
        path = pkgutil.resolve_name(root).__path__
        found |= {module.name for module in pkgutil.walk_packages(path, f"{root}.") if module.ispkg}
    assert set(project["tool"]["setuptools"]["packages"]) == found
