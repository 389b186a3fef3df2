"""Several notes as one text, which remembers where each begins."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any, Self

from medgraph._util.texts import as_texts

_BETWEEN_NOTES = "\n\n"


class CaseText(str):
    """The notes of one case, for any place that takes a text. Each note is still read by itself.

    Parameters
    ----------
    notes : mapping of str to str, or iterable of str
        The texts by their ids. Without ids, the notes are numbered from 1.
    """

    ids: list[str]
    starts: list[int]

    def __new__(cls, notes: Mapping[Any, str] | Iterable[str]) -> Self:
        texts = as_texts(notes.values() if isinstance(notes, Mapping) else notes) or [""]
        case = super().__new__(cls, _BETWEEN_NOTES.join(texts))
        ids = notes if isinstance(notes, Mapping) and notes else range(1, len(texts) + 1)
        case.ids = list(map(str, ids))
        case.starts = list(accumulate((len(text) + len(_BETWEEN_NOTES) for text in texts[:-1]), initial=0))
        return case

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(zip(self.ids, self.notes, strict=True)),)

    @property
    def notes(self) -> list[str]:
        """The text of each note."""
        ends = [start - len(_BETWEEN_NOTES) for start in self.starts[1:]]
        return [self[start:end] for start, end in zip(self.starts, [*ends, len(self)], strict=True)]

    def locate(self, start: int, end: int) -> tuple[str, tuple[int, int]]:
        """Find a stretch of the whole text, such as a mention, in its note.

        Parameters
        ----------
        start, end : int
            Characters of the whole text.

        Returns
        -------
        note : str
            The note's id.
        span : (int, int)
            Characters of that note.
        """
        note = bisect_right(self.starts, start) - 1
        return self.ids[note], (start - self.starts[note], end - self.starts[note])
