"""Notes as systems export them, made plain: RTF, HL7 and literal escapes, HTML and de-identification marks.

Each step gives the edits that it would make to a text. They are kept, to lead offsets back to the original.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from html import unescape
from html.entities import name2codepoint

import numpy as np

from medgraph.extract.text.rtf import Edit, rtf_edits

_ESCAPE = re.compile(
    r"""\\(?:
        (?P<lines> \.br | \.sp\ ?\d* | \.ce | X0D\\\\X0A | X0D0A | X0A | X0D )\\
      | (?P<layout> \.(?:in|ti|sk)\ ?[+-]?\d+ | \.fi | \.nf | H | N )\\
      | (?P<letter> [FSTRE] )\\
      | (?P<newline> \\?r\\\\?n | \\?n(?!ausea|umb|eck|ight) )  # not the slash of "fever\nausea"
      | (?P<tab> t(?![a-z]) )
    )""",
    re.VERBOSE,
)
_HL7_LETTERS = {"F": "|", "S": "^", "T": "&", "R": "~", "E": "\\"}
_LONE_RETURN = re.compile(r"\r(?!\n)")
_SPREADSHEET_RETURN = re.compile(r"_x000D_\r?\n?")

_TAGS = {
    **dict.fromkeys(
        ["p", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "table", "blockquote", "section"], "\n\n"
    ),
    **dict.fromkeys(["br", "div", "tr", "ul", "ol", "li", "dl", "dt", "dd", "pre", "body", "html"], "\n"),
    **dict.fromkeys(["article", "header", "footer", "caption", "thead", "tbody", "tfoot", "center"], "\n"),
    **dict.fromkeys(["td", "th"], "\t"),
    **dict.fromkeys(["a", "b", "i", "u", "s", "em", "strong", "span", "font", "sub", "sup", "mark"], ""),
    **dict.fromkeys(["small", "big", "code", "tt", "abbr", "label", "ins", "wbr", "o:p", "img", "meta"], ""),
    **dict.fromkeys(["link", "col", "colgroup", "input", "form", "main", "nobr"], ""),
}
# An attribute must have a value, so that "if a <b and c> d" stays text. What is never closed stays text too.
_TAG = re.compile(
    r"""<(?: !--(?:(?!<!--).)*?--> | !doctype[^<>]*> | \?xml[^<>]*>
          | (?P<hidden>head|style|script)(?:\s[^<>]*)?>(?:(?!<(?P=hidden)\b).)*?</(?P=hidden)\s*>
          | (?P<closing>/?)(?P<name>[a-z][a-z1-6:]{0,9})(?:\s[^<>=]*=[^<>]*|\s*/?)> )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_CHECKBOX = re.compile(r"""<input\b.*\btype=["']?(?:checkbox|radio)""", re.IGNORECASE | re.DOTALL)
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]{2,8}\d{0,2});")
_ENTITY_NAMES = {*name2codepoint, "apos"}

_IDENTIFIER = (
    "(?:NAME|PATIENT|PERSON|DOCTOR|PROVIDER|DATE|TIME|AGE|HOSPITAL|INSTITUTION|ORGANIZATION|LOCATION|PLACE|"
    "STREET|ADDRESS|CITY|STATE|COUNTRY|ZIP|PHONE|TELEPHONE|FAX|EMAIL|URL|WEB|ID|MRN|SSN|INITIALS|DEVICE|"
    "PATH|CONTACT|PROFESSION|REDACTED|REMOVED|PHI)(?:[-_][A-Z0-9]+){0,3}"
)
_BRACKETED_MARK = re.compile(rf"\[(?:\*\*[^\[\]]{{0,200}}?\*\*|{_IDENTIFIER})\]")
_ANGLED_MARK = re.compile(rf"<{_IDENTIFIER}>")
_STARS = re.compile(rf"\*\*\*?(?P<mark>{_IDENTIFIER}(?:\[[^\[\]]{{0,200}}\]|\b(?![ A-Za-z:]{{0,40}}\*\*)))?")
# A number takes a mark's place: it parts its neighbours as the name did, and means nothing itself.
_PLACEHOLDER = "0"


def _escapes(text: str) -> Iterator[Edit]:
    for found in _ESCAPE.finditer(text):
        if found["letter"]:
            yield *found.span(), _HL7_LETTERS[found["letter"]]
        else:
            yield *found.span(), "" if found["layout"] else "\t" if found["tab"] else "\n"


def _line_ends(pattern: re.Pattern[str]) -> Callable[[str], Iterator[Edit]]:
    return lambda text: ((*found.span(), "\n") for found in pattern.finditer(text))


def _tags(text: str) -> Iterator[Edit]:
    """Tags that stand together, with the space around them, are one edit: `</li> <li>` is one line break."""
    run: list[re.Match[str]] = []
    for tag in _TAG.finditer(text):
        if tag["name"] and tag["name"].lower() not in _TAGS:
            continue
        is_box = _CHECKBOX.match(tag[0])
        if run and (is_box or text[run[-1].end() : tag.start()].strip()):
            yield from _run_of_tags(text, run)
            run = []
        if is_box:
            yield *tag.span(), " [x] " if "checked" in tag[0].lower() else " [ ] "
        else:
            run.append(tag)
    if run:
        yield from _run_of_tags(text, run)


def _run_of_tags(text: str, tags: list[re.Match[str]]) -> Iterator[Edit]:
    names = [(tag["name"] or "span").lower() for tag in tags]
    breaks = [_TAGS[name] for name in names]
    if not any(breaks):
        yield from ((*tag.span(), "") for tag in tags)
        return
    start, end = tags[0].start(), tags[-1].end()
    while start and text[start - 1].isspace():
        start -= 1
    while end < len(text) and text[end].isspace():
        end += 1
    lines = max(names.count("br"), *(each.count("\n") for each in breaks))
    opens_item = any(name == "li" and not tag["closing"] for name, tag in zip(names, tags, strict=True))
    yield start, end, "\n- " if opens_item else "\n" * lines or "\t"


def _entities(text: str) -> Iterator[Edit]:
    for found in _ENTITY.finditer(text):
        if found[1].startswith("#") or found[1] in _ENTITY_NAMES:
            yield *found.span(), unescape(f"&{found[1]};")


def _marks(pattern: re.Pattern[str]) -> Callable[[str], Iterator[Edit]]:
    return lambda text: (_placeholder(text, *found.span()) for found in pattern.finditer(text))


def _stars(text: str) -> Iterator[Edit]:
    """Two stars open a mark, as in `**NAME[AAA]`, or else are Markdown's bold type."""
    for found in _STARS.finditer(text):
        yield _placeholder(text, *found.span()) if found["mark"] else (*found.span(), " ")


def _placeholder(text: str, start: int, end: int) -> Edit:
    before, after = (
        " " if neighbour.isalnum() else "" for neighbour in (text[start - 1 : start], text[end : end + 1])
    )
    return start, end, before + _PLACEHOLDER + after


# In this order, each step reads the texts that hold its character, which is quick to look for.
_STEPS: tuple[tuple[str, Callable[[str], Iterator[Edit]]], ...] = (
    ("{", rtf_edits),
    ("\\", _escapes),
    ("_", _line_ends(_SPREADSHEET_RETURN)),
    ("\r", _line_ends(_LONE_RETURN)),
    ("<", _tags),
    ("&", _entities),
    ("[", _marks(_BRACKETED_MARK)),
    ("<", _marks(_ANGLED_MARK)),
    ("*", _stars),
)


class PlainTexts:
    """A batch of `originals`, and the same `texts` without their markup."""

    def __init__(self, originals: Sequence[str]) -> None:
        self.originals, self.texts = list(originals), list(originals)
        self._steps: list[np.ndarray] = []  # each edit's document, its new start and end, and its old ones
        for character, find_edits in _STEPS:
            rows: list[tuple[int, ...]] = []
            for document in [document for document, text in enumerate(self.texts) if character in text]:
                if edits := list(find_edits(self.texts[document])):
                    rows += self._apply(document, edits)
            if rows:
                self._steps.append(np.array(rows, np.int64).T)

    def _apply(self, document: int, edits: list[Edit]) -> list[tuple[int, ...]]:
        text, pieces, rows = self.texts[document], [], []
        read = written = 0
        for start, end, replacement in edits:
            pieces += [text[read:start], replacement]
            written += start - read
            rows.append((document, written, written + len(replacement), start, end))
            read, written = end, written + len(replacement)
        self.texts[document] = "".join([*pieces, text[read:]])
        return list(rows)

    def in_original(
        self, document: np.ndarray, start: np.ndarray, end: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where stretches of `texts` stand in `originals`."""
        for edits in reversed(self._steps):
            start, end = _source(edits, document, start)[0], _source(edits, document, end - 1)[1]
        return start, end


def _source(edits: np.ndarray, document: np.ndarray, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stretch that the character at each place was made from."""
    row = np.searchsorted(edits[0] << 32 | edits[1], document.astype(np.int64) << 32 | place, "right") - 1
    edited_document, _, new_end, old_start, old_end = edits[:, row]
    after_edit = (row >= 0) & (edited_document == document)
    replaced = after_edit & (place < new_end)
    moved = np.where(after_edit, place + old_end - new_end, place)
    return np.where(replaced, old_start, moved), np.where(replaced, old_end, moved + 1)
