"""Results on standard output: tables for people, or JSON."""

import re
from collections.abc import Sequence
from typing import Any

import click

# A note or a label must not be able to steer the terminal.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain(value: Any) -> str:
    from medgraph.report.output import flat

    return "" if value is None else _CONTROL.sub(" ", str(flat(_rounded(value))))


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return round(value, 3) if isinstance(value, float) else value


def print_json(value: Any) -> None:
    import orjson

    click.echo(orjson.dumps(value, default=str, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY))


def print_table(rows: Sequence[dict[str, Any]], as_json: bool = False, empty: str = "Nothing found.") -> None:
    if as_json:
        return print_json(rows)
    if not rows:
        return click.echo(empty, err=True)
    from tabulate import tabulate

    columns = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[plain(row.get(name)) for name in columns] for row in rows]
    sides = ["right" if isinstance(rows[0].get(name), int | float) else "left" for name in columns]
    click.echo(tabulate(cells, list(map(plain, columns)), disable_numparse=True, colalign=sides))


def print_record(record: dict[str, Any], as_json: bool = False) -> None:
    if as_json:
        return print_json(record)
    for name, value in record.items():
        if text := plain(f"{value:,}" if type(value) is int and name != "pid" else value):
            click.echo(f"{name.replace('_', ' ')}: {text}")
