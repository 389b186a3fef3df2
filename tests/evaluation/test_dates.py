from datetime import date

import pytest

from medgraph.errors import InputError
from medgraph.evaluation.dates import read_dates


@pytest.mark.parametrize(
    "written",
    ["2021-03-04", "2021-03-04 23:10:00", "2021-03-04T23:10:00+01:00", "2021/3/4", "20210304", "4 Mar 2021", "04-MAR-2021", "March 4, 2021", "04MAR2021"],
)  # fmt: skip
def test_unambiguous_dates(written):
    assert read_dates([written, " "], "It") == [date(2021, 3, 4), None]


@pytest.mark.parametrize(
    ("other", "expected"), [("13/04/2021", date(2021, 4, 3)), ("4/13/2021 9:05 PM", date(2021, 3, 4))]
)
def test_the_whole_column_says_whether_the_day_comes_first(other, expected):
    assert read_dates(["03/04/2021", other], "It") == [expected, date(2021, 4, 13)]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (["03/04/2021", "2021-12-31"], "day or the month"),
        (["13/04/2021", "04/13/2021"], "not a date in one form"),
        (["03/04/21"], "four-digit year"),
        (["44259"], "not a date"),
        (["secret"], "^It is not a date[^']*$"),
    ],
)
def test_nothing_is_guessed(column, message):
    with pytest.raises(InputError, match=message):
        read_dates(column, "It")
