"""What a note says of a mention: the NegEx kit, and MTSamples' notes as systems export them."""

import html
import re
import tempfile
import textwrap
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.common import Tables, read
from medgraph import Extractor, load_vocabulary
from medgraph.extract.flags import FLAGS

_KIT_FLAGS = ("negated", "hypothetical", "historical")


def is_for_tuning(sentence: dict[str, Any]) -> bool:
    """Half of the kit. A sentence with several targets falls on one side."""
    return zlib.crc32(sentence["text"].lower().encode()) % 2 == 0


def kit_answers(kit: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """With the kit's targets as the terms, the mention that overlaps each target most, or nothing."""
    targets = sorted({row["text"][row["start"] : row["end"]].lower() for row in kit})
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "targets.csv"
        pl.DataFrame({"id": [f"T{number}" for number in range(len(targets))], "name": targets}).write_csv(
            table
        )
        extracted = Extractor(load_vocabulary(table)).extract([row["text"] for row in kit])
    answers: list[dict[str, Any]] = []
    for row, mentions in zip(kit, extracted, strict=True):
        overlaps = [min(row["end"], each["end"]) - max(row["start"], each["start"]) for each in mentions]
        answers.append(dict(mentions[overlaps.index(max(overlaps))]) if max(overlaps, default=0) > 0 else {})
    return answers


def f1(pairs: list[tuple[dict[str, Any], dict[str, Any]]], flag: str) -> str:
    hits = sum(row[flag] and answer.get(flag, False) for row, answer in pairs)
    total = sum(row[flag] + answer.get(flag, False) for row, answer in pairs)
    return f"{200 * hits / total:.1f}"


def negex(data: Path) -> Iterator[dict[str, Any]]:
    kit = read(data / "negex/test.jsonl")
    pairs = list(zip(kit, kit_answers(kit), strict=True))
    for name, chosen in {
        "the half used for tuning": [pair for pair in pairs if is_for_tuning(pair[0])],
        "the other half": [pair for pair in pairs if not is_for_tuning(pair[0])],
        "all": pairs,
    }.items():
        yield {"Part of the kit": name, "Targets": len(chosen)} | {
            flag: f1(chosen, flag) for flag in _KIT_FLAGS
        }


def with_line_breaks(note: str) -> str:
    """This copy of MTSamples has commas where the lines ended."""
    return re.sub(r"(?<=[.:]) *, *(?=\w)|,(?=[A-Z][A-Z /]+:|\d+\. )", "\n", note)


def wrapped(note: str, width: int = 72) -> str:
    return "\n".join(textwrap.fill(line, width, break_long_words=False) for line in note.split("\n"))


def as_html(note: str) -> str:
    lines = html.escape(note).replace("  ", "&nbsp; ").split("\n")
    marked = (re.sub(r"^([A-Z ]+:)", r"<b>\1</b>", line) for line in lines)
    body = "\n".join(f'<p class="note">{line}</p>' for line in marked)
    return f"<html><head><style>p {{color: black}}</style></head><body>{body}</body></html>"


def as_rtf(note: str) -> str:
    text = re.sub(r"[\\{}]", r"\\\g<0>", note).replace("\n", "\\par\r\n")
    text = re.sub(r"[^\0-\x7f]", lambda found: f"\\u{ord(found[0])}?", text)
    return r"{\rtf1\ansi{\fonttbl{\f0\fswiss Arial;}}{\*\generator Riched20;}\pard\f0\fs20 " + text + "}"


def with_marks(note: str) -> str:
    note = re.sub(r"\b\d\d?/\d\d?/\d{2,4}\b", "[**2101-3-4**]", note)
    note = re.sub(r"(?<=\b(?:Dr|Mr|Ms)\. )[A-Z]\w*", "[**Last Name (STitle) 12**]", note)
    return re.sub(r"\b\d\d(?=-year-old)", "**AGE[in 60s]", note)


FORMS: dict[str, Callable[[str], str]] = {
    "wrapped at 72": wrapped,
    "wrapped at 50": lambda note: wrapped(note, 50),
    "capitals": str.upper,
    "capitals, wrapped": lambda note: wrapped(note.upper()),
    "double-spaced": lambda note: note.replace("\n", "\n\n"),
    "wrapped, double-spaced": lambda note: wrapped(note).replace("\n", "\r\n\r\n"),
    "HTML": as_html,
    "RTF": as_rtf,
    "wrapped with `\\.br\\`": lambda note: wrapped(note).replace("\n", "\\.br\\"),
    "literal `\\n`": lambda note: note.replace("\n", "\\n"),
    "de-identification marks": with_marks,
}


def _unshared(these: Counter[Any], those: Counter[Any]) -> int:
    return max((these - those).total(), (those - these).total())


def exports(data: Path) -> Iterator[dict[str, Any]]:
    """A mention differs if it is lost, gained, or has another concept or other flags."""
    extractor = Extractor(load_vocabulary())
    notes = [with_line_breaks(note["text"]) for note in read(data / "mtsamples/notes.jsonl")]

    def found(texts: list[str], fields: list[str]) -> list[Counter[Any]]:
        extracted: Any = extractor.extract(texts)
        return [Counter(tuple(mention[field] for field in fields) for mention in own) for own in extracted]

    views = {
        "Concepts differ": ["concept"],
        "Concepts or flags differ": ["concept", *(flag.name for flag in FLAGS)],
    }
    clean = {view: found(notes, fields) for view, fields in views.items()}
    for name, export in FORMS.items():
        row, texts = {"Form": name}, list(map(export, notes))
        for view, fields in views.items():
            differing = sum(map(_unshared, clean[view], found(texts, fields)))
            row[view] = f"{differing / sum(own.total() for own in clean[view]):.2%}"
        yield row


def run(data: Path) -> Tables:
    yield "negex", list(negex(data))
    yield "exports", list(exports(data))
