"""Signs in place of words: "(-) fever", "HIV -ve", "[ ] Asthma" and "Gout: [x] Yes [ ] No"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from medgraph.extract.context.cues import NO_CUES, Cues
from medgraph.extract.text.bits import has
from medgraph.extract.text.tokens import COMMA, ITEM, STOP, Tokens

_SIGN = re.compile(
    r"""(?P<ticked>  [\[(]\ ?[xX✓✔]\ ?[\])] | \[Y\] | [☑☒⊠✓✔] )
      | (?P<empty>   \[[\ _\xa0]{1,3}\] | \[N\] | ☐ )
      | (?P<plus>    [\[(]\+{1,4}[\])](?!-) | \+\ ?(?i:ve)\b | ⊕ | (?<![\w+/(-])\+(?=\ ?[^\W\d]{2})
                   | (?<=[^\W\d][ :]|:\ )\+(?=\ ?[,;.\r\n\0]) )
      | (?P<minus>   [\[(][-−–][\])](?!-) | [-−–]\ ?(?i:ve)\b | [⊖∅✗✘] | Ø(?=\ ) | (?<=:\ )[-−–](?=\ ?[,;\r\n\0]) )
      # These may as well be a bullet, a dash or a blank, and count only near a tick or a plus.
      | (?P<faint_empty> \([\ _]{1,3}\) | \[\] | [□▢◻❑❒] )
      | (?P<faint_minus> (?<=[\s,:;\0])[-−–](?=[^\W\d]{2}) | (?<=[,:;]\ )[-−–](?=\ [^\W\d]{2})
                       | (?<=[^\W\d]\ )[-−–](?=\ ?[,;.\r\n\0]) )""",
    re.VERBOSE,
)
_ENDS_PHRASE = ",;.|\r\n\0"
_NEAR = 20  # words
_OPTIONS = {"yes": True, "y": True, "no": False, "n": False}


class Signs(NamedTuple):
    denying_next: Cues = NO_CUES  # "(-) fever"
    denying_previous: Cues = NO_CUES  # "fever (-)"
    affirming_next: Cues = NO_CUES
    affirming_previous: Cues = NO_CUES
    answers_no: Cues = NO_CUES  # "[ ] Yes [x] No", as one cue
    answers_yes: Cues = NO_CUES

    def words(self) -> np.ndarray:
        """The words inside the answers, in order. Their "No" is no cue of its own."""
        answers = self.answers_no.together_with(self.answers_yes)
        spans = zip(answers.first.tolist(), answers.stop.tolist(), strict=True)
        return np.array([word for first, stop in spans for word in range(first, stop)], np.intp)


@dataclass
class _Sign:
    kind: str
    first: int
    stop: int
    start: int
    end: int
    looks_ahead: bool = True

    @property
    def affirms(self) -> bool:
        return self.kind in ("ticked", "plus")


def find_signs(tokens: Tokens) -> Signs:
    signs = _credible(tokens, _written_signs(tokens))
    if not signs:
        return Signs()
    found: dict[str, list[tuple[int, int, int, int]]] = {name: [] for name in Signs._fields}
    for run in _runs(tokens, signs):
        looks_ahead = _stand_before_their_words(tokens.text, run)
        options: dict[bool, _Sign] = {}
        for sign in run:
            sign.looks_ahead = looks_ahead and not _follows_word(tokens.text, sign)
            if not _has_word_in_document(tokens, sign):
                continue
            option = _option(tokens, sign, alone=len(run) == 1)
            if options and (option is None or option in options):
                _add_answer(tokens, options, found)
                options = {}
            if option is None:
                name = ("affirming" if sign.affirms else "denying") + (
                    "_next" if sign.looks_ahead else "_previous"
                )
                found[name].append((sign.first, sign.stop, sign.start, sign.end))
            else:
                options[option] = sign
        if options:
            _add_answer(tokens, options, found)
    return Signs(**{name: Cues(*np.array(rows, np.intp).T) for name, rows in found.items() if rows})


def _written_signs(tokens: Tokens) -> list[_Sign]:
    codes, places = np.frombuffer(tokens.raw, np.uint8), tokens.punctuation
    own = codes[places]
    brackets, dashes = places[(own == ord("(")) | (own == ord("["))], places[own == ord("-")]
    brackets = brackets[_among(codes[brackets + 1], b" +-_xXYN]")]
    dashes = dashes[_among(codes[dashes - 1], b" \t\n\0,:;") | _among(codes[dashes + 1], b"vV")]
    # A slashed O is a letter, and so no punctuation.
    slashed = np.array(
        [found.start() for found in re.finditer("Ø", tokens.text)] if "Ø" in tokens.text else [], np.intp
    )
    spans, end = [], 0
    for place in np.sort(np.concatenate([brackets, dashes, slashed, places[own == ord("+")]])).tolist():
        if place >= end and (found := _SIGN.match(tokens.text, place)):
            spans.append((str(found.lastgroup), *found.span()))
            end = found.end()
    words = tokens.start.searchsorted([span[1:] for span in spans]).tolist()
    return [
        _Sign(kind, first, stop, start, end)
        for (kind, start, end), (first, stop) in zip(spans, words, strict=True)
    ]


def _among(codes: np.ndarray, characters: bytes) -> np.ndarray:
    table = np.zeros(256, bool)
    table[list(characters)] = True
    return table.take(codes)


def _credible(tokens: Tokens, signs: list[_Sign]) -> list[_Sign]:
    def document(sign: _Sign) -> int:
        return int(tokens.origins.searchsorted(sign.start, "right"))

    def has_company(row: int, sign: _Sign) -> bool:
        partner = "ticked" if sign.kind == "faint_empty" else "plus"
        return any(
            other.kind == partner
            and abs(other.first - sign.first) <= _NEAR
            and document(other) == document(sign)
            for other in signs[max(row - _NEAR, 0) : row + _NEAR]
        )

    return [
        sign for row, sign in enumerate(signs) if not sign.kind.startswith("faint") or has_company(row, sign)
    ]


def _runs(tokens: Tokens, signs: list[_Sign]) -> Iterator[list[_Sign]]:
    """Signs with no comma, full stop or line break between them."""
    run = [signs[0]]
    for sign in signs[1:]:
        last = run[-1]
        parted = _closes(tokens.text, last) or _opens(tokens.text, sign, _ENDS_PHRASE)
        parted |= "\0" in tokens.text[last.end : sign.start]  # another document
        if parted or has(tokens.gap[last.stop + 1 : sign.first], STOP | ITEM | COMMA).any():
            yield run
            run = []
        run.append(sign)
    yield run


def _opens(text: str, sign: _Sign, marks: str = _ENDS_PHRASE + ":") -> bool:
    return text[sign.start - 4 : sign.start].rstrip(" \t")[-1:] in set(marks)


def _closes(text: str, sign: _Sign) -> bool:
    return text[sign.end : sign.end + 4].lstrip(" \t")[:1] in set(_ENDS_PHRASE)


def _follows_word(text: str, sign: _Sign) -> bool:
    """As in "CD4(-) cells" and "HIV -ve and well", but not "-ve for malaria"."""
    if text[sign.end - 1] in "eE":
        return not _opens(text, sign) and text[sign.end : sign.end + 4].lower().strip() != "for"
    return sign.kind in ("plus", "minus") and text[sign.start - 1].isalnum()


def _stand_before_their_words(text: str, run: list[_Sign]) -> bool:
    """As in "[ ] Asthma [x] Gout", where "Asthma [ ] Gout [x]" ends with a sign."""
    return not _closes(text, run[-1])


def _has_word_in_document(tokens: Tokens, sign: _Sign) -> bool:
    """A sign at the edge of its document may point at nothing."""
    document = int(tokens.origins.searchsorted(sign.start, "right")) - 1
    word = sign.stop if sign.looks_ahead else sign.first - 1
    return bool(tokens.bounds[document] <= word < tokens.bounds[document + 1])


def _option(tokens: Tokens, sign: _Sign, alone: bool) -> bool | None:
    """Whether a box is that of "Yes" or of "No", or None. In "[x] No fever" it is neither."""
    word = sign.stop if sign.looks_ahead else sign.first - 1
    if sign.kind not in ("ticked", "empty", "faint_empty"):
        return None
    if alone and sign.looks_ahead and not tokens.gap[word + 1]:
        return None
    return _OPTIONS.get(tokens.text[tokens.start[word] : tokens.end[word]].lower())


def _add_answer(
    tokens: Tokens, options: dict[bool, _Sign], found: dict[str, list[tuple[int, int, int, int]]]
) -> None:
    """Only a ticked "Yes" affirms. A question that was left open does not."""
    boxes = list(options.values())
    head, tail = boxes[0], boxes[-1]
    first = head.first if head.looks_ahead else head.first - 1
    stop = tail.stop + 1 if tail.looks_ahead else tail.stop
    cue = first, stop, min(head.start, tokens.start[first]), max(tail.end, tokens.end[stop - 1])
    found["answers_yes" if True in options and options[True].affirms else "answers_no"].append(cue)
