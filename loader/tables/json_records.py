"""Records from JSON and JSON Lines files."""

import json
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import orjson

from medgraph.errors import InputError
from medgraph.loader.streams import open_text, read_lines, suffix_of
from medgraph.loader.tables.header import RequiredColumns

_LARGEST_JSON = 1_000_000_000
_LARGEST_INTEGER = 2**63  # orjson reads larger ones as floats, and cannot write them

_Records = Iterator[tuple[str, Any]]


def json_lines_records(path: Path, required: RequiredColumns, encoding: str) -> _Records:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if (line := line.lstrip("\ufeff")).strip():
            record = _parse(line, path, number)
            _restore_numbers(record, partial(_with_numbers_as_text, line), required)
            yield f"{path}, line {number}", record


def json_records(path: Path, required: RequiredColumns, encoding: str) -> _Records:
    with open_text(path, encoding) as stream:
        text = stream.read(_LARGEST_JSON) if path.stat().st_size < _LARGEST_JSON else None
    if text is None or len(text) == _LARGEST_JSON:
        raise InputError(f"{path} is larger than 1 GB. Save it as JSON Lines, which is read as a stream.")
    if not text.strip():
        return
    all_typed = cache(lambda: _listed(_with_numbers_as_text(text), required))

    def typed(at: int) -> Any:
        return all_typed()[at]

    for at, record in enumerate(_listed(_parse(text, path, 1), required)):
        _restore_numbers(record, partial(typed, at), required)
        yield f"{path}, item {at + 1}", record


def _listed(content: Any, required: RequiredColumns) -> list[Any]:
    """The records, also where an object wraps them: {"version": 1, "documents": […]}."""
    if isinstance(content, dict) and required.first_absent(content):
        lists = [value for value in content.values() if isinstance(value, list)]
        content = lists[0] if len(lists) == 1 else content
    return content if isinstance(content, list) else [content]


def _restore_numbers(record: Any, typed: Callable[[], Any], required: RequiredColumns) -> None:
    """A float would change a long id, and make one code of 250.1 and 250.10."""
    if not isinstance(record, dict):
        return
    for name, value in record.items():
        if type(value) is float:
            if abs(value) >= _LARGEST_INTEGER or required.is_read(name):
                record[name] = _as_typed(value, typed()[name])
        elif type(value) is list and float in map(type, value) and required.is_read(name):
            record[name] = list(map(_as_typed, value, typed()[name]))


def _as_typed(value: Any, typed: Any) -> Any:
    return typed if type(value) is float and repr(value) != typed else value


def _with_numbers_as_text(text: str) -> Any:
    return json.loads(text, parse_float=str, parse_int=str)


def _parse(text: str, path: Path, first_line: int) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        line = first_line + (error.lineno - 1 if suffix_of(path) == ".json" else 0)
        raise InputError(
            f"{path}, line {line}: it is not valid JSON ({error.msg}). "
            "A .json file holds one list of objects, and a .jsonl file one object on each line."
        ) from None
