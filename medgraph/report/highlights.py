"""A text in pieces, with its mentions and the words that counted."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from medgraph._util.case_text import CaseText
from medgraph.extract.flags import FLAGS
from medgraph.extract.mentions import Mention
from medgraph.graphs.evidence import Evidence, Explanation


class Piece(NamedTuple):
    text: str
    title: str | None = None  # None where it is not marked
    flags: Sequence[str] = ()
    is_mention: bool = False
    lead: float = 0.0  # of the evidence that it is part of


class _Mark(NamedTuple):
    start: int
    end: int
    mention: Mention | None = None
    lead: float = 0.0


def listed_evidence(why: Explanation) -> list[Evidence]:
    """The rows that the explanation's tables show."""
    if why.labels is None:
        return list(why.main_evidence())
    rows = [row for reason in why.reasons for row in reason.evidence]
    return rows or why.main_evidence()


def marked_notes(
    text: str, mentions: Sequence[Mention], evidence: Sequence[Evidence] = ()
) -> list[tuple[str | None, list[Piece]]]:
    """A case's notes, each with its id. Any other text is one note without an id."""
    marks: dict[Any, list[_Mark]] = defaultdict(list)
    for mention in mentions:
        span = mention["start"], mention["end"]
        note, span = text.locate(*span) if isinstance(text, CaseText) else (None, span)
        marks[note].append(_Mark(*span, mention))
    for row in evidence:
        for at, (start, end) in enumerate(row.spans):
            marks[row.notes[at] if row.notes else None].append(_Mark(start, end, lead=row.lead))
    notes = zip(text.ids, text.notes, strict=True) if isinstance(text, CaseText) else [(None, text)]
    return [(note, _pieces(own, marks[note])) for note, own in notes]


def _pieces(text: str, marks: list[_Mark]) -> list[Piece]:
    """A mark inside another is not shown, and the outer one takes the strongest lead within it."""
    outer: list[_Mark] = []
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end, mark.mention is None)):
        if not outer or mark.start >= outer[-1].end:
            outer.append(mark)
    starts, leads = [mark.start for mark in outer], [0.0] * len(outer)
    for mark in marks:
        at = bisect_right(starts, mark.start) - 1
        leads[at] = max(leads[at], mark.lead, key=abs)

    pieces, position = [], 0
    for (start, end, mention, _), lead in zip(outer, leads, strict=True):
        title = f"{mention['name']} ({mention['concept']})" if mention else "the word"
        flags = [flag.name for flag in FLAGS if mention and mention.get(flag.name)]
        pieces += [Piece(text[position:start]), Piece(text[start:end], title, flags, bool(mention), lead)]
        position = end
    return [*pieces, Piece(text[position:])]
