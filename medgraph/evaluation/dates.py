"""Dates as tables have them. Which of day and month comes first is never guessed."""

import re
from collections.abc import Sequence
from datetime import date, datetime

from medgraph.errors import InputError

_TIME = re.compile(r"[T ,]+\d{1,2}:\d\d.*$")
_UNAMBIGUOUS = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d%b%Y", "%Y %m", "%Y")
_DAY_OR_MONTH_FIRST = ("%d %m %Y", "%m %d %Y")
_WAY_OUT = "Write dates as 2024-03-31."
_SEPARATORS = re.compile(r"[-/., ]+")


def read_dates(texts: Sequence[str], place: str) -> list[date | None]:
    """The day of each text, or None for an empty one. `place` says in a message where the texts are from."""
    written = [_SEPARATORS.sub(" ", _TIME.sub("", text.strip())) for text in texts]
    days = {text: _parsed(text, _UNAMBIGUOUS) for text in set(written) - {""}}
    if unclear := [text for text, day in days.items() if day is None]:
        readings = [[_parsed(text, [form]) for text in unclear] for form in _DAY_OR_MONTH_FIRST]
        possible = {tuple(reading) for reading in readings if all(reading)}
        if not possible:
            raise InputError(f"{place} is not a date in one form with a four-digit year. {_WAY_OUT}")
        if len(possible) > 1:
            raise InputError(f"{place} does not show whether the day or the month comes first. {_WAY_OUT}")
        days |= dict(zip(unclear, possible.pop(), strict=True))
    return [days.get(text) for text in written]


def _parsed(text: str, forms: Sequence[str]) -> date | None:
    if text.isdigit() and len(text) not in (4, 8):  # such as a spreadsheet's count of days
        return None
    for form in forms:
        try:
            return datetime.strptime(text, form).date()
        except ValueError:
            continue
    return None
