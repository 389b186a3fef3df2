import polars as pl
import pytest

from medgraph import Extractor, extract_file
from medgraph._util import texts
from medgraph.report.omop import NOTE_NLP_COLUMNS


@pytest.mark.parametrize(("name", "read"), [("a.csv", pl.read_csv), ("a.parquet", pl.read_parquet)])
def test_omop_notes_become_note_nlp(vocabulary, tmp_path, monkeypatch, name, read):
    monkeypatch.setattr(texts, "_BATCH_DOCUMENTS", 1)
    notes = ["No asthma.", "Nothing here.", "History of asthma. Her mother has asthma."]
    source = [{"note_id": at, "person_id": 1, "note_text": note} for at, note in enumerate(notes, 7)]
    assert extract_file(Extractor(vocabulary), source, tmp_path / name, omop=True) == 3
    table = read(tmp_path / name)
    assert tuple(table.columns) == NOTE_NLP_COLUMNS
    shown = table.select("note_nlp_id", pl.col("note_id", "offset").cast(int), "term_exists", "term_temporal")
    assert shown.rows() == [(1, 7, 3, "N", "present"), (2, 9, 11, "Y", "past"), (3, 9, 34, "N", "present")]
    assert table["lexical_variant"].to_list() == ["asthma"] * 3
    assert "negated=true,family=false" in table["term_modifiers"][0]
    assert table["snippet"].to_list() == ["No asthma", "History of asthma", "Her mother has asthma"]
