"""Records from Parquet files and Polars tables."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

from medgraph.errors import InputError

_ROWS_AT_ONCE = 20_000


def parquet_records(path: Path, folder: Path) -> Iterator[tuple[str, Any]]:
    # Polars otherwise panics at a time zone that is written as an offset, such as +05:30.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    # A partitioned table keeps some columns in its folders' names: label=x/part-0.parquet.
    named = dict(unquote(part).split("=", 1) for part in path.parent.relative_to(folder).parts if "=" in part)
    parts = {name: None if value == "__HIVE_DEFAULT_PARTITION__" else value for name, value in named.items()}
    number = 0
    try:
        table = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        for start in range(0, table.select(pl.len()).collect().item(), _ROWS_AT_ONCE):
            for record in frame_records(table.slice(start, _ROWS_AT_ONCE).collect()):
                number += 1
                yield f"{path}, row {number}", parts | record
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from None


def frame_records(frame: pl.DataFrame) -> Iterator[dict[str, Any]]:
    return pl.DataFrame([_for_python(column) for column in frame]).iter_rows(named=True)


def _for_python(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Binary:  # as older writers store text
        with suppress(pl.exceptions.PolarsError):
            return column.cast(pl.String)
    # "Valid until 9999-12-31" passes Python's last year in a time zone east of Greenwich.
    if isinstance(column.dtype, pl.Date | pl.Datetime) and not column.dt.year().is_between(2, 9998).all():
        return column.dt.to_string("iso:strict")
    return column
