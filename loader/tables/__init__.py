"""Rows from CSV, TSV, Excel, JSON, JSON Lines and Parquet files, as people really save them."""

from medgraph.loader.tables.reader import JSON_LINES, PARQUET, TableReader
from medgraph.loader.tables.rows import Row, cell_text, column_key

__all__ = ["JSON_LINES", "PARQUET", "Row", "TableReader", "cell_text", "column_key"]
