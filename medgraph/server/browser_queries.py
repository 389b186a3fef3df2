"""The library's queries as the Browser runs them: one block, with the values to change in its first line.

The block finds concepts by name, keeps to one dataset, and answers with a hint where it would give no rows.
"""

import re
from collections.abc import Mapping
from textwrap import indent
from typing import Any

from medgraph.store.library import (
    CONCEPT_LISTS,
    CONCEPT_PARAMETERS,
    DOCUMENT_PARAMETERS,
    Query,
    literal,
    query,
)

# They fit the demo. Those of the edits are empty, so that a block changes nothing until it is filled in.
_EXAMPLES = {
    "document": "note-40",
    "other": "note-16",
    "dataset": "",
    "concept": "Atrial Flutter",
    "from": "Myocardial Infarction",
    "to": "Heart Failure",
    "label": "Cardiology",
    "text": "flutter",
    "with": ["Heart Diseases"],
    "synonym": "",
    "right_labels": [""],
}
_ADVICE = re.compile(r"^// If empty: (.*)$", re.MULTILINE)


def for_browser(each: Query, given: Mapping[str, Any] | None = None) -> str:
    """`given` takes the place of the defaults and examples."""
    examples = {name: _EXAMPLES[name] for name in each.parameters if name in _EXAMPLES}
    values = each.defaults | examples | dict(given or {})
    variables = [name for name in each.parameters if name != "limit"]
    lines = [f"// {each.name.rpartition('/')[2]}: {each.purpose}"]
    if variables:
        lines.append("WITH " + ", ".join(f"{literal(values[name])} AS the_{name}" for name in variables))

    meanings = {name: f"the_{name}" for name in variables}
    meanings |= {name: f"toString(the_{name})" for name in variables if name in DOCUMENT_PARAMETERS}
    if "limit" in values:  # LIMIT takes no variable
        meanings["limit"] = literal(values["limit"])
    problems = []
    for name in variables:
        if lookup := _lookup(name, meanings):
            returned = f"RETURN found AS found_{name}, problem AS {name}_problem"
            lines.append(_call(f"{_call(lookup)}\n{returned}"))
            meanings[name] = f"found_{name}"
            problems.append(f"{name}_problem")

    body = _with_variables(each, meanings)
    if problems:
        body = f"WITH * WHERE coalesce({', '.join(problems)}) IS NULL\n{body}"
    advice = [literal(text) for text in _ADVICE.findall(each.text)]
    hint = f"CASE WHEN `{each.columns[0]}` IS NULL THEN coalesce({', '.join(problems + advice)}) ELSE '' END"
    returned = ", ".join(f"`{column}`" for column in each.columns)
    return "\n".join([*lines, f"OPTIONAL {_call(body)}", f"RETURN {returned}, {hint} AS hint"])


def _lookup(name: str, meanings: Mapping[str, str]) -> str | None:
    """Cypher that turns what the user typed into what is stored, as `found`, or else gives a `problem`."""
    if name in CONCEPT_PARAMETERS:
        return _with_variables(query("guide/concept"), {"concept": meanings[name]})
    if name in CONCEPT_LISTS:
        each = _call(_with_variables(query("guide/concept"), {"concept": "typed"}))
        gathered = "WITH collect(found) AS found, head(collect(problem)) AS problem RETURN found, problem"
        return f"UNWIND {meanings[name]} AS typed\n{each}\n{gathered}"
    if name == "dataset":
        documents = ", ".join(meanings[each] for each in DOCUMENT_PARAMETERS if each in meanings)
        return _with_variables(
            query("guide/dataset"), {"dataset": meanings[name], "documents": f"[{documents}]"}
        )
    return None


def _with_variables(each: Query, meanings: Mapping[str, str]) -> str:
    body = re.sub(r"\$(\w+)", lambda found: meanings[found[1]], each.body)
    # Unlike a parameter, a variable has to be handed to each subquery.
    variables = ", ".join(dict.fromkeys(re.findall(r"\b(?:the|found)_\w+", body)))
    return re.sub(r"CALL \((\w[^)]*)\)", rf"CALL (\1, {variables})", body) if variables else body


def _call(body: str) -> str:
    return f"CALL (*) {{\n{indent(body, '  ')}\n}}"
