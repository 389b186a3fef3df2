"""Labels that read well and would still teach a model nonsense, because the table was put together wrongly."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from medgraph._util.label_spelling import label_key
from medgraph.errors import InputError

# Below these shares, it is ordinary noise in the labels and an ordinary tail of rare classes.
_MOST_JOINED_ROWS = 0.1
_MOST_UNIQUE_LABELS = 0.9
_FEWEST_ROWS_TO_JUDGE = 10


def check_training_labels(rows: Iterable[tuple[str, Sequence[str]]], labels_are_described: bool) -> None:
    """`rows` are texts with their labels. A code set, references or anchors describe labels, however rare."""
    key = cache(label_key)
    labels_by_text: dict[int, list[tuple[object, ...]]] = {}
    for text, labels in rows:
        if labels and text.strip():
            labels_by_text.setdefault(hash(text), []).append(tuple(map(key, labels)))
    texts = list(labels_by_text.values())
    _refuse_a_row_for_each_label(texts)
    if not labels_are_described:
        _refuse_unique_labels([labels for copies in texts for labels in copies])


def _refuse_a_row_for_each_label(texts: list[list[tuple[object, ...]]]) -> None:
    """A join gives a text each label once. A stock phrase such as "Chest pain" repeats its labels too."""
    joined = [
        copies
        for copies in texts
        if 1 < len(copies) == len(set(copies)) and all(len(labels) == 1 for labels in copies)
    ]
    rows = sum(map(len, joined))
    if len(joined) > 1 and rows > _MOST_JOINED_ROWS * sum(map(len, texts)):
        raise InputError(
            f"{len(joined):,} texts stand in {rows:,} rows, each time with another label, as after a join of "
            "notes and codes. Each row would teach that the text's other labels are wrong. Give each text one "
            "row and its labels in a `labels` column, as a;b, or give the two tables: --labels FILE --on COLUMN."
        )


def _refuse_unique_labels(rows: list[tuple[object, ...]]) -> None:
    uses = Counter(label for labels in rows for label in labels)
    alone = sum(all(uses[label] == 1 for label in labels) for labels in rows)
    if len(rows) >= _FEWEST_ROWS_TO_JUDGE and alone >= _MOST_UNIQUE_LABELS * len(rows):
        raise InputError(
            f"{alone:,} of {len(rows):,} documents have a label that no other has, so the labels look like ids "
            "or free text. Name the right column with --label-column, or divide its cells with "
            "--label-separator. With one text for each class, give them as --references, or name their --codes."
        )
