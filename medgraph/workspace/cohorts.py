"""Cohorts. The library's query finds them; the filters on columns, which Cypher cannot parse, are worked out here."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from medgraph._util.progress import log
from medgraph.errors import InputError
from medgraph.evaluation.dates import read_dates
from medgraph.extract.extractor import Extractor
from medgraph.extract.flags import FLAGS, UNAFFIRMED
from medgraph.extract.options import ExtractOptions
from medgraph.loader.tables import cell_text, column_key
from medgraph.workspace.exploring import run_query
from medgraph.workspace.lookup import find_dataset
from medgraph.workspace.refreshing import DatasetRefresher
from medgraph.workspace.session import Session

_CONDITION = re.compile(r"(.+?)(!=|<=|>=|=|<|>)(.*)", re.DOTALL)
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


@dataclass(frozen=True)
class CohortRequest:
    """As `Workspace.cohort` describes them."""

    with_: Sequence[str]
    without: Sequence[str]
    any_of: bool
    by: str | None
    where: Sequence[str]
    sections: Sequence[str]
    only: Sequence[str]
    also: Sequence[str]
    exclude: Sequence[str]


def find_cohort(session: Session, dataset: str | None, request: CohortRequest) -> list[dict[str, Any]]:
    if not (request.with_ or request.without):
        raise InputError("A cohort needs a concept, in --with or --without.")
    flags = [flag.name for flag in FLAGS]
    if unknown := [name for name in (*request.only, *request.also, *request.exclude) if name not in flags]:
        raise InputError(f"{unknown[0]!r} is not a flag. Choose from: {', '.join(flags)}.")
    if both := set(request.exclude) & {*request.only, *request.also}:
        raise InputError(f"The flag {min(both)} is both asked for and excluded. Choose one.")
    name = find_dataset(session, dataset)
    parameters: dict[str, Any] = {
        "dataset": name,
        "with": list(request.with_),
        "need": "any" if request.any_of else "all",
        "without": list(request.without),
        "sections": _sections(session, name, request.sections),
        "flags": list(request.only),
        "not_flags": [*(flag for flag in UNAFFIRMED if flag not in request.also), *request.exclude],
    }
    if request.by or request.where:
        DatasetRefresher(session, name).settle()
        cases = _cases(_Table(session, name), request.by, request.where)
        if not cases:
            return []
        parameters["cases"] = cases
    return run_query(session, "cohort", parameters)


def _sections(session: Session, dataset: str, given: Sequence[str]) -> list[str]:
    if not given:
        return []
    extractor = DatasetRefresher(session, dataset).refresh().extractor
    wanted = Extractor(extractor.vocabulary, ExtractOptions(keep_sections=given)).sections
    if unread := sorted(set(wanted) - set(extractor.sections)):
        raise InputError(
            f"The dataset's options leave out the section {unread[0]}. Ingest it again with --reset-options."
        )
    return wanted


class _Table:
    """The documents' other columns."""

    def __init__(self, session: Session, dataset: str) -> None:
        (stored,) = session.database.run("dataset/columns", dataset=dataset)
        self.ids: list[str] = stored["ids"]
        self._rows = [orjson.loads(columns) for columns in stored["columns"]]

    def column(self, name: str) -> list[str]:
        """Each document's value as text, which is empty where it has none."""
        known = sorted({written for row in self._rows for written in row})
        spellings = [written for written in known if column_key(written) == column_key(name)]
        if not spellings:
            raise InputError(f"No document has a column {name!r}. They have: {', '.join(known) or 'none'}.")
        values = [""] * len(self._rows)
        for written in spellings:
            values = [
                value or cell_text(row.get(written)).strip()
                for value, row in zip(values, self._rows, strict=True)
            ]
        return values


def _cases(table: _Table, by: str | None, conditions: Sequence[str]) -> dict[str, str]:
    """The case of each document that meets the conditions. Those with = on one column are alternatives."""
    passes: dict[object, list[bool]] = {}
    for condition in conditions:
        if not (parts := _CONDITION.fullmatch(condition)):
            raise InputError(
                f"Write the condition {condition!r} as COLUMN=VALUE, or with !=, <, <=, > or >=."
            )
        column, sign, value = (part.strip() for part in parts.groups())
        met = _compare(column, table.column(column), sign, value)
        group = column_key(column) if sign == "=" else (condition,)
        passes[group] = list(map(operator.or_, met, passes.get(group, met)))
    keys = table.column(by) if by else table.ids
    cases = {
        document: key
        for document, key, *met in zip(table.ids, keys, *passes.values(), strict=True)
        if all(met)
    }
    if nameless := sum(not key for key in cases.values()):
        log.warning("%s documents have no %s, and are left out.", f"{nameless:,}", by)
    return {document: key for document, key in cases.items() if key}


def _compare(column: str, cells: list[str], sign: str, value: str) -> list[bool]:
    """Texts are equal in any letter case. Numbers and dates are ordered, and an empty cell has no order."""
    if sign in ("=", "!="):
        return [(cell.casefold() == value.casefold()) == (sign == "=") for cell in cells]
    if not value:
        raise InputError(f"Give a number or a date after {column}{sign}.")
    bound: Any
    ordered: list[Any]
    if all(_NUMBER.fullmatch(cell) for cell in {value, *cells} - {""}):
        bound, *ordered = [float(cell) if cell else None for cell in (value, *cells)]
    else:
        ordered = read_dates(
            cells, f"The column {column}, which is compared with {sign} and holds more than numbers,"
        )
        (bound,) = read_dates([value], f"The value after {column}{sign}")
    if empty := ordered.count(None):
        log.warning("%s documents have no %s, and are left out.", f"{empty:,}", column)
    return [each is not None and _ORDERS[sign](each, bound) for each in ordered]
