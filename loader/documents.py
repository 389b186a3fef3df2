"""Documents from a table, a text file, or a folder of either."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import orjson
import xxhash

from medgraph._util.files import StrPath
from medgraph._util.progress import log
from medgraph._util.texts import LONGEST_TEXT
from medgraph.errors import InputError
from medgraph.loader.label_table import LabelTable
from medgraph.loader.labels import LabelReader
from medgraph.loader.read_options import ReadOptions
from medgraph.loader.streams import existing, open_text, suffix_of, visible_files
from medgraph.loader.tables import JSON_LINES, PARQUET, Row, TableReader, cell_text, column_key

_TEXT_FILES = (".txt", ".text", ".md")
LONGEST_NAME = 1000  # of an id or a label
_EXCEL_CELL = 32_767
_TEXT_COLUMNS = ("text", "note_text")
# A note's own id, and another column by which its table is known: MIMIC-IV, OMOP's NOTE and MIMIC-III.
_KNOWN_IDS = (("note_id", "subject_id"), ("note_id", "note_text"), ("row_id", "subject_id"))
_SWAPPED = "The columns seem to be swapped. Correct the header, or give --text-column and --id-column."
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class Document:
    """One note, report or abstract.

    Parameters
    ----------
    id : str
        As in the source, or else a hash of the text.
    text : str
        The text, without its title.
    labels : list of str
        Empty both where no label applies and where the document is unlabelled; see `labelled`.
    multilabel : bool
        Whether the source allows a document any number of labels.
    title : str
        From a column of its own.
    columns : dict
        The whole row but for its text.
    no_label_applies : bool
        Whether someone has judged that none of the labels fits.
    """

    id: str
    text: str
    labels: list[str] = field(default_factory=list)
    multilabel: bool = False
    title: str = ""
    columns: dict[str, Any] = field(default_factory=dict)
    no_label_applies: bool = False

    @property
    def labelled(self) -> bool:
        """Whether there is an answer to learn from, which may be that no label applies."""
        return bool(self.labels) or self.no_label_applies

    @property
    def full_text(self) -> str:
        """What is classified and stored: the text, under its title if that has a column of its own."""
        if not self.title or self.text.lstrip().startswith(self.title):
            return self.text
        return f"{self.title}\n\n{self.text}"

    def column(self, name: str) -> Any:
        """Look up another column of the document's row.

        Parameters
        ----------
        name : str
            The column, in any letter case.

        Returns
        -------
        object
            Its value.
        """
        for written, value in self.columns.items():
            if column_key(written) == column_key(name):
                return value
        raise InputError(f"A document has no column {name!r}. It has: {', '.join(self.columns) or 'none'}.")


# A file or folder, or texts, or records such as {"id": …, "text": …, "label": …}.
DocumentSource = StrPath | Iterable[str | Mapping[str, Any]]


def source_path(source: DocumentSource) -> Path | None:
    return existing(source) if isinstance(source, str) or not isinstance(source, Iterable) else None


def read_documents(
    source: DocumentSource, options: ReadOptions | None = None, labels: bool = True
) -> Iterator[Document]:
    """A stream, in the source's order. Without `labels`, a label column is just another column."""
    options = options or ReadOptions()
    builder = _DocumentBuilder(options, labels)
    count = 0
    # Ids are remembered as hashes in a scratch database, so memory does not grow with the file.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE ids (hash INTEGER PRIMARY KEY, uses INTEGER)")
        for row in _rows(source, options, labels):
            if (document := builder.build(row)) is None:
                continue
            given = document.id
            document.id = given or xxhash.xxh3_64_hexdigest(document.text.encode())
            key = xxhash.xxh3_64_intdigest(document.id.encode()) - 2**63
            upsert = "INSERT INTO ids VALUES (?, 1) ON CONFLICT DO UPDATE SET uses = uses + 1 RETURNING uses"
            if (uses := seen.execute(upsert, (key,)).fetchone()[0]) > 1:
                if given:
                    raise _repeated_id(row, given)
                document.id += f"-{uses}"
            count += 1
            yield document
    if not count:
        raise InputError(f"{source_path(source) or 'The input'} holds no documents.")
    builder.finish()


def _repeated_id(row: Row, repeated: str) -> InputError:
    if _is_sentence(repeated):
        return InputError(f"{row.place}: its id is used twice, and is a sentence. {_SWAPPED}")
    return InputError(
        f"{row.place}: its id is used twice. Give each document one row and its own id, name another column "
        "with --id-column, or rename the column to have ids made. To give a note several codes, "
        "keep them in a second table: --labels FILE --on COLUMN."
    )


def _is_sentence(cell: str) -> bool:
    return cell.count(" ") > 2


def _rows(source: DocumentSource, options: ReadOptions, labels: bool) -> Iterator[Row]:
    chosen = [options.id_column, options.title_column, options.pool_column]
    if labels:
        chosen += [options.on] if options.labels else [options.label_column, *options.label_columns]
    named = [[name] for name in chosen if name]
    remedy = "Check the header, or name your columns with --text-column, --id-column and --label-column."
    tables = TableReader([_text_columns(options), *named], options.encoding, options.sheet, remedy)
    if (path := source_path(source)) is None:
        yield from tables.records((f"Document {at}", item) for at, item in enumerate(_items(source), 1))
    elif path.is_dir():
        yield from _folder(path, tables, options)
    elif suffix_of(path) in _TEXT_FILES and not (options.text_column or _is_table(path, options)):
        row = _text_file(path, path.stem, options)
        if row.values["text"].strip():
            yield row
    else:
        yield from tables.rows(path)


def _items(source: Any) -> Iterable[Any]:
    if isinstance(source, Mapping):  # whose keys would pass for the texts
        raise InputError('Expected several documents, and got one dictionary. Pass [{"text": …}, …].')
    if hasattr(source, "iter_rows"):  # Polars
        from medgraph.loader.tables.parquet import frame_records

        return frame_records(source)
    if hasattr(source, "columns"):  # pandas
        # pandas reads an empty cell as NaN, which must not pass for JSON's null, "unlabelled".
        empty_cells = source.map(lambda value: isinstance(value, float))
        source = source.astype(object).where(source.notna() | empty_cells, None).to_dict("records")
    return (
        {str(name): value for name, value in item.items()} if isinstance(item, Mapping) else item
        for item in source
    )


def _text_columns(options: ReadOptions) -> tuple[str, ...]:
    return (options.text_column,) if options.text_column else _TEXT_COLUMNS


def _is_table(path: Path, options: ReadOptions) -> bool:
    return TableReader([_TEXT_COLUMNS], options.encoding).is_table(path)


def _text_file(path: Path, name: str, options: ReadOptions, label: str | None = None) -> Row:
    with open_text(path, options.encoding) as stream:
        return Row(
            str(path),
            {"id": name, "text": stream.read(LONGEST_TEXT + 1), **({"label": label} if label else {})},
        )


def _folder(folder: Path, tables: TableReader, options: ReadOptions) -> Iterator[Row]:
    files = visible_files(folder)
    if all(suffix_of(path) in PARQUET for path in files):
        yield from tables.parquet(files, folder)
    elif all(suffix_of(path) in (*JSON_LINES, ".csv", ".tsv", ".part") for path in files):
        for path in files:
            yield from tables.json_lines(path) if suffix_of(path) == ".part" else tables.rows(path)
    elif other := [
        path
        for path in files
        if suffix_of(path) not in (*_TEXT_FILES, "") and not suffix_of(path)[1:].isdigit()
    ]:
        raise InputError(
            f"{folder} must hold only text files, or only the parts of one table, and it has {other[0]}. "
            "Move that away, or name the one file to read."
        )
    else:
        for path in files:
            inside = path.relative_to(folder)
            name = (inside.with_suffix("") if inside.suffix.lower() in _TEXT_FILES else inside).as_posix()
            yield _text_file(path, name, options, inside.parts[0] if len(inside.parts) > 1 else None)


@lru_cache(maxsize=64)
def _id_column(*columns: str) -> str:
    keys = set(map(column_key, columns))
    known = (own for own, other in _KNOWN_IDS if own in keys and other in keys)
    return "id" if "id" in keys else next(known, "id")


class _DocumentBuilder:
    def __init__(self, options: ReadOptions, labels: bool) -> None:
        self._options = options
        self._labels: LabelReader | LabelTable | None = None
        if labels:
            self._labels = LabelTable(options) if options.labels else LabelReader(options)
        self._cut_at: list[str] = []
        self._any_words = False
        self._words_as_id_at = ""

    def build(self, row: Row) -> Document | None:
        options = self._options
        text_column = row.column(*_text_columns(options)) or "text"
        text = row.as_text(text_column, row.values[text_column])
        others = {name: value for name, value in row.values.items() if name != text_column}
        if not text.strip() and others and not any(cell_text(value).strip() for value in others.values()):
            return None
        title = " ".join(row.text(options.title_column or "title").split())
        document = Document(
            row.text(options.id_column or _id_column(*row.values)).strip(), text, title=title, columns=others
        )
        if self._labels:
            names, document.multilabel = self._labels.read(row)
            if options.label_columns and not document.full_text.strip():  # such as a row of totals
                names = None
            document.labels, document.no_label_applies = names or [], names == []
        if not text.isascii() and _SURROGATE.search(text):
            raise InputError(f"{row.place}: the text is not valid Unicode. Decode it with its own encoding.")
        if len(text) + len(title) > LONGEST_TEXT:
            raise InputError(f"{row.place}: the text is longer than {LONGEST_TEXT:,} characters. Split it.")
        if any(len(name) > LONGEST_NAME for name in (document.id, *document.labels)):
            raise InputError(
                f"{row.place}: an id or label is longer than {LONGEST_NAME} characters. Check the columns."
            )
        if len(text) == _EXCEL_CELL:
            self._cut_at.append(row.place)
        if not self._any_words:
            self._any_words = any(map(str.isalpha, text))
            if text and _is_sentence(document.id):
                self._words_as_id_at = self._words_as_id_at or row.place
        return document

    def finish(self) -> None:
        if self._words_as_id_at and not self._any_words:
            raise InputError(
                f"{self._words_as_id_at}: the id is a sentence, and no text has a word. {_SWAPPED}"
            )
        if self._cut_at:
            log.warning(
                "%s: the text has exactly 32,767 characters, the most that a cell holds, so Excel probably "
                "cut it (texts like it: %d). Export the notes again without Excel.",
                *(self._cut_at[0], len(self._cut_at)),
            )
        if self._labels:
            self._labels.finish()


def dump_columns(document: Document) -> str:
    try:
        return orjson.dumps(document.columns, default=str, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    except orjson.JSONEncodeError as error:
        raise InputError(
            f"A document's other columns cannot be stored ({error}). Remove that column."
        ) from None
