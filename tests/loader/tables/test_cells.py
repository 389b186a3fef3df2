import base64
import datetime
import json

import polars as pl
import pytest
import xlsxwriter

from medgraph.errors import InputError
from medgraph.loader.documents import dump_columns, read_documents


def read(source):
    return [(each.id, each.text, each.labels) for each in read_documents(source)]


def texts(tmp_path, content, name="notes.csv"):
    (tmp_path / name).write_text(content)
    return [each.text for each in read_documents(tmp_path / name)]


def test_a_cell_that_says_text_is_no_header(tmp_path):
    assert texts(tmp_path, ",text,label,channel\n0,a,x,phone\n1,b,x,text\n2,c,y,mail\n") == ["a", "b", "c"]
    assert texts(tmp_path, "text\nfever\ncall, text, or write\n") == ["fever", "call, text, or write"]


def test_a_text_file_is_a_table_only_under_a_header(tmp_path):
    note = "Contact by phone, text, or email.\nChest pain, at rest, since noon.\n"
    assert texts(tmp_path, note, "a.txt") == [note]
    assert texts(tmp_path, "Ward 4\n\nid\ttext\n1\tfever\n", "a.txt") == ["fever"]


@pytest.mark.parametrize("note", ["Labs\nNa,140\nK,4", "Count\n250,000 platelets", "Fever\n2, maybe 3 days"])
def test_a_quoted_note_of_several_lines_is_one_text(tmp_path, note):
    assert texts(tmp_path, f'id,text\n101,"{note}"\n') == [note]


def test_a_separator_may_end_every_row(tmp_path):
    assert texts(tmp_path, "id,text\n1,a,\n2,b,\n") == ["a", "b"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_json_numbers_stay_as_typed(tmp_path, name):
    rows = [
        '{"id":123456789012345678901,"text":"a","labels":[250.10,250.1]}',
        '{"id":2.0,"text":"b","labels":250.00}',
    ]
    (tmp_path / name).write_text("\n".join(rows) if name == "a.jsonl" else f"[{','.join(rows)}]")
    assert read(tmp_path / name) == [
        ("123456789012345678901", "a", ["250.10", "250.1"]),
        ("2", "b", ["250.00"]),
    ]


def test_excel_cells_are_read_as_shown(tmp_path, caplog):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B1:D1", "Text", None)
        sheet.write_row("B2", ["id", "text", "label"])
        codes = [(250, "0.00"), (250, "0.0"), (38.9, "000.0"), (250, "General"), (250.15, "0.0")]
        for row in range(2, 10):
            sheet.write(row, 1, row, book.add_format({"num_format": "0000"}))
            sheet.write(row, 2, "x" * (32_767 if row == 9 else 1))
        for row, (code, shape) in enumerate(codes, 2):
            sheet.write(row, 3, code, book.add_format({"num_format": shape}))
        sheet.merge_range("D8:D9", "Heart", None)
        sheet.write_formula("D10", "=NA()", None, "#N/A")
    rows = read(tmp_path / "a.xlsx")
    assert rows[0][0] == "0002"
    assert [labels for _, _, labels in rows] == [
        *(["250.00"], ["250.0"], ["038.9"], ["250"], ["250.15"]),
        *(["Heart"], ["Heart"], []),
    ]
    assert "row 10: a cell shows an error" in caplog.text
    assert "row 10: the text has exactly 32,767 characters" in caplog.text


def test_parquet_bytes_are_text_and_far_dates_do_no_harm(tmp_path):
    last = pl.Series([datetime.datetime(9999, 12, 31, 23, 59)]).dt.replace_time_zone("UTC")
    frame = pl.DataFrame(
        {
            "id": [b"a"],
            "text": ["Ménière".encode()],
            "scan": [b"\xff"],
            "until": last.dt.convert_time_zone("Asia/Tokyo"),
        }
    )
    frame.write_parquet(tmp_path / "a.parquet")
    for source in (tmp_path / "a.parquet", frame):
        (document,) = read_documents(source)
        assert (document.id, document.text) == ("a", "Ménière")
        assert json.loads(dump_columns(document))["until"].startswith("+10000-01-01")
    with pytest.raises(InputError, match="not UTF-8"):
        read([{"text": b"\xff"}])


def test_a_time_zone_may_be_an_offset(tmp_path):
    path = tmp_path / "a.parquet"
    when = pl.Series([datetime.datetime(2020, 1, 1)]).dt.replace_time_zone("Israel")
    pl.DataFrame({"text": ["a"], "when": when}).write_parquet(path)
    # Polars cannot write such a zone as other libraries do, so one of the same length is swapped in.
    schema = pl.read_parquet_metadata(path)["ARROW:schema"].encode()
    offset = base64.b64encode(base64.b64decode(schema).replace(b"Israel", b"+05:30"))
    path.write_bytes(path.read_bytes().replace(schema, offset))
    (document,) = read_documents(path)
    assert document.column("when").utcoffset() == datetime.timedelta(hours=5, minutes=30)
