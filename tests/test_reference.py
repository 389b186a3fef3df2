"""The public API's docstrings match its signatures, and the generated pages match the code."""

import inspect
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from numpydoc.docscrape import NumpyDocString

import medgraph

reference = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "scripts/write_reference.py")))
OBJECTS = reference.public_objects()
MEMBERS = {
    f"{name}.{member_name}": member
    for name, owner in OBJECTS.items()
    if inspect.isclass(owner)
    for member_name, member in reference.public_members(owner).items()
}


@pytest.mark.parametrize("name", [*OBJECTS, *MEMBERS])
def test_the_docstring_matches_the_signature(name):
    value = (OBJECTS | MEMBERS)[name]
    docstring = NumpyDocString(inspect.cleandoc(value.__doc__ or ""))
    assert value.__doc__ and not value.__doc__.startswith(f"{name}("), "it has no docstring"
    if reference.is_property(value) or (inspect.isclass(value) and issubclass(value, Exception)):
        return
    if inspect.isclass(value) and not docstring["Parameters"]:
        assert name not in medgraph.__all__ or docstring["Attributes"], "it needs Parameters or Attributes"
        return
    documented = [
        each.strip().lstrip("*") for entry in docstring["Parameters"] for each in entry.name.split(",")
    ]
    assert documented == [each.name for each in reference.parameters_of(value)]
    results = docstring["Returns"] + docstring["Yields"]
    assert all(entry.desc for entry in docstring["Parameters"] + results), "an entry has no description"
    if inspect.isfunction(value):
        assert bool(results) == (inspect.signature(value).return_annotation is not None), "Returns"


def test_the_generated_pages_are_current():
    stale = [path.name for path, text in reference.pages().items() if path.read_text("utf-8") != text]
    assert not stale, "run `make reference`"
