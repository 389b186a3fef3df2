"""The files in `cypher/`. Those at its top are the library for curators; its folders serve medgraph itself."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import orjson

import medgraph.cypher
from medgraph.errors import InputError

FOLDER = Path(medgraph.cypher.__file__).parent

CONCEPT_PARAMETERS = ("concept", "from", "to")
CONCEPT_LISTS = ("with", "without")
DOCUMENT_PARAMETERS = ("document", "other")

_PARAMETER = re.compile(r"^// \$(\w+)(?: = (.+?))?: (.*)$", re.MULTILINE)
_WRITING_CLAUSE = re.compile(r"\b(CREATE|MERGE|SET|REMOVE|DELETE)\s")
_BRACKETED = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]")
_UNSAFE_IN_LINK = re.compile(r"[^ -~]|[&#%+;]")


@dataclass(frozen=True)
class Query:
    name: str
    text: str

    @property
    def purpose(self) -> str:
        return self.text.partition("\n")[0].removeprefix("// ")

    @property
    def body(self) -> str:
        return "\n".join(line for line in self.text.splitlines() if not line.startswith("//"))

    @property
    def writes(self) -> bool:
        return bool(_WRITING_CLAUSE.search(self.text))

    @property
    def creates(self) -> bool:
        return "CREATE " in self.text or "MERGE " in self.text

    @property
    def parameters(self) -> dict[str, str]:
        return {name: meaning for name, _, meaning in _PARAMETER.findall(self.text)}

    @property
    def columns(self) -> list[str]:
        """The names of a library query's results, which an empty result cannot tell."""
        returned = re.split(r"\b(?:ORDER BY|LIMIT)\b", self.text.rpartition("\nRETURN ")[2])[0]
        while (flattened := _BRACKETED.sub("", returned)) != returned:
            returned = flattened
        return [item.split()[-1] for item in returned.split(",")]

    @property
    def defaults(self) -> dict[str, Any]:
        return {name: orjson.loads(value) for name, value, _ in _PARAMETER.findall(self.text) if value}

    def bind(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """All parameters. One whose default is a number may be given as text, and a list as a|b."""
        values = self.defaults
        for name, value in given.items():
            if name not in self.parameters:
                raise InputError(
                    f"{self.name} has no parameter {name!r}. It has: {', '.join(self.parameters) or 'none'}."
                )
            if isinstance(values.get(name), list) and isinstance(value, str):
                value = [part.strip() for part in value.split("|") if part.strip()]
            try:
                values[name] = type(values.get(name, ""))(value)
            except (TypeError, ValueError):
                kind = "a dictionary" if isinstance(values[name], dict) else "a number"
                raise InputError(f"The parameter {name} must be {kind}, such as {values[name]}.") from None
        if values.get("limit", 0) < 0:
            raise InputError("The parameter limit cannot be negative. Leave it out to get every row.")
        if absent := [name for name in self.parameters if name not in values]:
            raise InputError(f"{self.name} needs the parameter {absent[0]}: {self.parameters[absent[0]]}.")
        return values

    def inlined(self, given: Mapping[str, Any]) -> str:
        """The query with its parameters written in, for the Browser's editor."""
        values = self.bind(given)
        return re.sub(r"\$(\w+)", lambda found: literal(values[found[1]]), self.body)


def literal(value: Any) -> str:
    """A Cypher literal that also survives the Browser's links, which break on `&` and `#`."""
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if not isinstance(value, str):
        return repr(value)
    quoted = value.replace("\\", "\\\\").replace("'", "\\'")

    def escape(found: re.Match[str]) -> str:
        units = found[0].encode("utf-16-be").hex()
        return "".join(f"\\u{units[at : at + 4]}" for at in range(0, len(units), 4))

    return f"'{_UNSAFE_IN_LINK.sub(escape, quoted)}'"


@cache
def query(name: str) -> Query:
    return Query(name, (FOLDER / f"{name}.cypher").read_text("utf-8"))


def queries_in(folder: str = "") -> list[Query]:
    return [
        query(path.relative_to(FOLDER).with_suffix("").as_posix())
        for path in sorted((FOLDER / folder).glob("*.cypher"))
    ]


def library_query(name: str) -> Query:
    library = {each.name: each for each in queries_in()}
    if (key := name.replace("-", "_").removesuffix(".cypher")) not in library:
        raise InputError(f"There is no query {name!r}. Choose from: {', '.join(library)}.")
    return library[key]
