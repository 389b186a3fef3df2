import csv
import json

import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from medgraph.report.output import json_lines, write_rows


@pytest.mark.parametrize("text", ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", " =1", "\t=1"])
def test_text_never_becomes_a_formula(tmp_path, text):
    for name in ("out.csv", "out.xlsx"):
        write_rows(tmp_path / name, [json_lines([{"id": "-5", "text": text}])])
    assert list(csv.reader((tmp_path / "out.csv").open(newline="")))[1] == ["-5", f"'{text}"]
    assert CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(
        0, load_merged_cells=False
    ).to_python()[1] == ["-5", text]


def test_json_and_parquet_keep_types(tmp_path):
    rows = [
        {"id": "007", "label": None, "top": []},
        {"id": "8", "label": "NA", "top": [{"label": "NA", "probability": 0.5}]},
    ]
    for name in ("out.json", "out.parquet"):
        write_rows(tmp_path / name, (json_lines([row]) for row in rows))
    assert (
        json.loads((tmp_path / "out.json").read_text())
        == pl.read_parquet(tmp_path / "out.parquet").to_dicts()
        == rows
    )
