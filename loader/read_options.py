"""How a file of documents is written."""

from collections.abc import Sequence
from dataclasses import dataclass

from medgraph._util.files import StrPath
from medgraph.errors import InputError

EMPTY_LABELS = ("none", "unknown")
NO_POOL = "none"


@dataclass(frozen=True)
class ReadOptions:
    """How to read documents whose columns are not plainly `id`, `text`, `title` and `label` or `labels`.

    Parameters
    ----------
    text_column, id_column, label_column, title_column : str, optional
        The column to read in place of `text`, `id`, `label` or `title`.
    label_separator : str, optional
        What stands between the labels in one cell. By default `;`, `|` or a line break in `labels`.
    encoding : str, default "utf-8"
        The encoding of text files.
    sheet : str, optional
        The sheet of a spreadsheet. By default the one that has the columns.
    empty_labels : {"none", "unknown"}, optional
        What an empty cell of labels means: that no label applies, or that the document is unlabelled.
        Without it, such a cell is an error, except in a single `label` column, where it is "unknown".
    label_columns : sequence of str, optional
        One column for each label, which holds 1 where the label applies and 0 where it does not.
    labels : str or path, optional
        A second table, with a row for each label of a key. The options about labels then apply to it,
        and `empty_labels` also says what a key means that it lacks.
    on : str, optional
        The column of keys that the documents and `labels` share, such as an admission's id.
    pool : str, optional
        Notes with the same value in this column are one case. By default as the dataset or the model
        was pooled; "none" takes each note by itself.
    """

    text_column: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    title_column: str | None = None
    label_separator: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    empty_labels: str | None = None
    label_columns: Sequence[str] = ()
    labels: StrPath | None = None
    on: str | None = None
    pool: str | None = None

    @property
    def pool_column(self) -> str | None:
        """The column that `pool` names, if it names one."""
        return None if self.pool == NO_POOL else self.pool

    def __post_init__(self) -> None:
        columns = self.label_columns or ()
        object.__setattr__(self, "label_columns", (columns,) if isinstance(columns, str) else tuple(columns))
        if self.empty_labels not in (None, *EMPTY_LABELS):
            raise InputError(f"--empty-labels is {self.empty_labels!r}. Give none or unknown.")
        if self.label_columns and (self.label_column or self.label_separator):
            raise InputError("--label-columns goes with neither --label-column nor --label-separator.")
        if bool(self.labels) != bool(self.on):
            raise InputError(
                "--labels FILE and --on COLUMN go together: the table, and the column to join it by."
            )
