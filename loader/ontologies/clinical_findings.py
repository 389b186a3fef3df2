"""Everyday findings that none of the sources has, such as "lesion" and "tenderness". See clinical.toml."""

from collections.abc import Iterator
from typing import Any, NamedTuple


class Finding(NamedTuple):
    id: str
    name: str
    synonyms: list[str]
    parents: list[str]  # by name


def findings(rules: dict[str, Any]) -> Iterator[Finding]:
    """Each is listed after its parents."""
    for line in rules["findings"].strip().splitlines():
        wordings, _, parents = line.partition(" < ")
        name, *synonyms = wordings.split(" | ")
        yield _finding(name, synonyms, parents.split(" | "))
    for wordings, diseases in rules["sites"].items():
        sites = wordings.split(" | ")
        for kind in rules["at_sites"]:
            name, *synonyms = (f"{site} {kind}" for site in sites)
            yield _finding(name, synonyms, [kind, diseases])


def _finding(name: str, synonyms: list[str], parents: list[str]) -> Finding:
    return Finding(f"FINDING:{name.upper().replace(' ', '-')}", name, synonyms, parents)
