"""Labels from a second table, joined to the documents by a column that both have."""

import sys
from pathlib import Path

from medgraph._util.progress import log
from medgraph.errors import InputError
from medgraph.loader.labels import LabelReader, RowLabels
from medgraph.loader.read_options import ReadOptions
from medgraph.loader.streams import existing
from medgraph.loader.tables import Row, TableReader
from medgraph.loader.tables.rows import key_text

# The last three are MIMIC's, and their like.
_LABEL_COLUMNS = ("label", "labels", "code", "icd_code", "icd9_code", "icd10_code")
_KEYS_SHOWN, _LONGEST_KEY_SHOWN = 10, 40


class LabelTable:
    """Gives each document's row the labels of its key. `finish` then reports the keys that matched nothing."""

    def __init__(self, options: ReadOptions) -> None:
        self._path: Path = existing(options.labels or "")
        self._on = options.on or ""
        self._cells = LabelReader(options, _LABEL_COLUMNS)
        self._labels: dict[str, list[str] | None] = {}
        self._multilabel = options.empty_labels == "none"
        self._matched: set[str] = set()
        self._absent: dict[str, None] = {}  # the first few keys that the table lacks
        self._documents_absent = self._documents_without_key = 0
        self._first_absent_at = ""
        self._empty_labels = options.empty_labels
        self._load(options)

    def _load(self, options: ReadOptions) -> None:
        wanted = [[name] for name in options.label_columns]
        wanted = wanted or [[options.label_column] if options.label_column else list(_LABEL_COLUMNS)]
        remedy = "A label table needs the column of --on, and `label` or `code`, or another one with --label-column."
        versions: set[str] = set()
        for row in TableReader([[self._on], *wanted], options.encoding, remedy=remedy).rows(self._path):
            if not (key := self._key(row)):
                raise InputError(f"{row.place}: {self._on!r} is empty, so its label belongs to no document.")
            versions.update(row.text("icd_version").split())
            if len(versions) > 1:
                raise InputError(
                    f"{row.place}: the table mixes versions of ICD, in which one code can mean two things. "
                    "Keep only the rows of one `icd_version`."
                )
            self._add(key, self._cells.read(row))
        if not self._labels:
            raise InputError(f"{self._path} holds no labels.")
        self._cells.finish()

    def _add(self, key: str, read: RowLabels) -> None:
        known = self._labels.setdefault(key, None)
        if read.names is not None:
            self._labels[key] = names = known or []
            names.extend(sys.intern(name) for name in read.names if name not in names)
            self._multilabel |= read.multilabel or len(names) > 1

    def _key(self, row: Row) -> str:
        return key_text(row.text(self._on))

    def read(self, row: Row) -> RowLabels:
        if not (key := self._key(row)):
            self._documents_without_key += 1
            return RowLabels(None, self._multilabel)
        if key in self._labels:
            self._matched.add(key)
        if (names := self._labels.get(key)) is not None:
            return RowLabels(list(names), self._multilabel)
        self._documents_absent += 1
        self._first_absent_at = self._first_absent_at or row.place
        if len(self._absent) <= _KEYS_SHOWN:
            self._absent[key] = None
        return RowLabels([] if self._empty_labels == "none" else None, self._multilabel)

    def finish(self) -> None:
        table = f"{self._on!r} of {self._path}"
        if not self._matched:
            raise InputError(
                f"No document matches any {table}. Check --on, and that both tables write the keys alike, "
                "with the same leading zeros."
            )
        if unmatched := [key for key in self._labels if key not in self._matched]:
            log.warning(
                "Keys in %s that match no document: %s (%s).", table, f"{len(unmatched):,}", _some(unmatched)
            )
        if self._documents_without_key:
            count = f"{self._documents_without_key:,}"
            log.warning("Documents that are unlabelled, as their %r is empty: %s.", self._on, count)
        if self._documents_absent:
            count = f"{self._documents_absent:,}"
            self._cells.when_empty(
                f"{self._first_absent_at}: {self._path} has no label for its {self._on!r} (documents like it: {count})."
            )
            log.warning(
                "Documents whose key has no label in %s: %s (%s).",
                self._path,
                count,
                _some(list(self._absent)),
            )


def _some(keys: list[str]) -> str:
    """A key with a space in it may be a name or a note, in a column that was chosen by mistake."""
    shown = [key for key in keys[:_KEYS_SHOWN] if len(key) <= _LONGEST_KEY_SHOWN and " " not in key]
    return ", ".join(shown if len(shown) == len(keys) else [*shown, "…"])
