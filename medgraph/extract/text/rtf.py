"""The text of an RTF document, as edits to its source. Libraries give the text, but not where it stood."""

import re
from collections.abc import Iterator

Edit = tuple[int, int, str]  # a start, an end, and what takes their place

_OPENING = re.compile(r"[\s\ufeff]*\{\\rtf")
_CONTROL = re.compile(
    r"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|\\'(?P<byte>[0-9a-fA-F]{2})|\\(?P<symbol>\r\n|.)|[{}]|[\r\n]+",
    re.DOTALL,
)
# Groups that hold no text of the note. `*` marks any group that a reader may skip.
_HIDDEN = {
    "*",
    "fonttbl",
    "colortbl",
    "stylesheet",
    "info",
    "pict",
    "object",
    "listtable",
    "fldinst",
    "deleted",
}
_CHARACTERS = {
    **dict.fromkeys(["par", "line", "row", "sect", "page", "\n", "\r", "\r\n"], "\n"),
    **dict.fromkeys(["tab", "cell"], "\t"),
    **dict.fromkeys(["emdash", "endash", "_"], "-"),
    **dict.fromkeys(["~", "emspace", "enspace"], " "),
    **dict.fromkeys(["lquote", "rquote"], "'"),
    **dict.fromkeys(["ldblquote", "rdblquote"], '"'),
    **{symbol: symbol for symbol in "\\{}"},
    "bullet": "\N{BULLET}",
}


def rtf_edits(text: str) -> Iterator[Edit]:
    """None, unless the text is RTF."""
    if not _OPENING.match(text):
        return
    depth = place = 0
    hidden: tuple[int, int] | None = None  # the depth and the start of the group that is being skipped
    stand_ins = 1  # how many characters follow a Unicode one, for readers that know no Unicode
    while control := _CONTROL.search(text, place):
        name, place = control["word"] or control["symbol"], control.end()
        depth += (control[0] == "{") - (control[0] == "}")
        if hidden:
            if depth < hidden[0]:
                yield hidden[1], place, ""
                hidden = None
        elif name in _HIDDEN:
            hidden = depth, control.start()
        elif name == "u" and control["number"]:
            place = _after_stand_ins(text, place, stand_ins)
            yield control.start(), place, chr(int(control["number"]) % 0x10000)
        elif control["byte"]:
            yield *control.span(), bytes.fromhex(control["byte"]).decode("cp1252", "replace")
        else:
            if name == "uc":
                stand_ins = min(int(control["number"] or 1), 4)
            yield *control.span(), _CHARACTERS.get(name, "")


def _after_stand_ins(text: str, place: int, count: int) -> int:
    for _ in range(count):
        if text.startswith("\\'", place):
            place += len("\\'e9")
        elif text[place : place + 1] not in "\\{}":
            place += 1
    return place
