"""A batch of texts as one array of words, each with the punctuation that precedes it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from medgraph._util.arrays import MIX, factorise, hash_strings, run_starts
from medgraph.extract.text.bits import has, lacks
from medgraph.extract.text.lexicon import (
    ABBREVIATED,
    CAPITALS,
    FREQUENT,
    FUNCTION_WORD,
    LOWER,
    TITLE,
    Lexicon,
    Words,
)
from medgraph.extract.text.lines import LineBreaks

# Bits of `Tokens.gap`: what stands between a word and the one before it.
STOP = 1  # a new sentence: no term and no cue reaches across
COMMA = 2
COLON = 4
OPEN = 8
CLOSE = 16
NEWLINE = 32  # but not where a line was only wrapped
DASH = 64
PERIOD = 128
QUESTION = 256
ITEM = 512  # probably a new item of a list: a term reaches across, and a cue does not
START = 1024  # a new document
BULLET = 2048  # a line that opens with a dash, star or dot
PARAGRAPH = 4096  # a blank line
PAUSE = COMMA | COLON | OPEN | CLOSE
BREAK = STOP | PAUSE | ITEM

_FOREIGN = 128  # stands for any letter or digit outside ASCII
_PAD = 8
_LONGEST_OPENING = 32  # of a line, as far as it is measured
_LONGEST_HASHED = 48

_IS_WORD = bytes(chr(code).isalnum() if code < _FOREIGN else True for code in range(256))
_MARKS = np.zeros(256, np.uint16)
for _characters, _bit in {
    "!;|*\f\0": STOP, ",": COMMA, ":=": COLON, "([{": OPEN, ")]}": CLOSE,
    "\n": NEWLINE, "-": DASH, ".": PERIOD, "?": QUESTION | STOP,
}.items():  # fmt: skip
    _MARKS[list(_characters.encode())] = _bit
BOXES = "☐□▢◻❑❒☑☒✓✔✗✘⊠⊕⊖∅"  # and other signs; a plus stands in for them
_IS_MARK = bytes(mark > 0 or code == ord("+") for code, mark in enumerate(_MARKS.tolist()))
_BULLETS = list(b"-*;")  # a semicolon stands in for the typographic ones
_WORD = np.frombuffer(_IS_WORD, bool)
_SPACE = np.array([chr(code) in " \r\n" for code in range(256)])
_SUBJECTS = hash_strings(["the", "he", "she", "we", "i", "it", "this", "there", "no", "patient"])
_LOWER_CASE = np.uint64(0x2020202020202020)
_TAIL_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)


@dataclass(frozen=True)
class Tokens:
    """`start` and `end` count characters of `text`, which holds the whole batch.

    `gap` has one more element than there are words: the end of the batch, which counts as a new document.
    """

    text: str
    origins: np.ndarray  # where each document begins in `text`
    bounds: np.ndarray  # each document's first word, and then the count of words
    start: np.ndarray
    end: np.ndarray
    kind: np.ndarray  # each word's row in `words`
    words: Words
    shape: np.ndarray
    gap: np.ndarray
    raw: bytes  # `text` with one byte for each character
    punctuation: np.ndarray  # where each mark of punctuation stands in `text`
    wraps: np.ndarray  # the words before which a line was only wrapped

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def document(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.origins), dtype=np.int32), np.diff(self.bounds))

    def letters(self, places: np.ndarray, count: int) -> np.ndarray:
        """Up to eight letters from each place in the text, in lower case, as one number."""
        return (_windows(self.raw)[places] | _LOWER_CASE) & _TAIL_MASKS[count]

    def quote(self, first: np.ndarray, stop: np.ndarray) -> list[str]:
        """The original text from each first word up to, and without, each stop word."""
        return self.characters(self.start[first], self.end[stop - 1])

    def characters(self, start: np.ndarray, end: np.ndarray) -> list[str]:
        return _slices(self.text, start, end)


def _slices(text: str, starts: np.ndarray, ends: np.ndarray) -> list[str]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def tokenise(texts: Sequence[str], lexicon: Lexicon) -> Tokens:
    text = "\0".join(["\0" * (_PAD - 1), *texts, "\0" * _PAD])
    sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
    origins = _PAD + np.cumsum(sizes) - sizes
    raw = _one_byte_each(text)
    codes = np.frombuffer(raw, np.uint8)
    in_word = np.frombuffer(bytearray(raw.translate(_IS_WORD)), bool)
    apostrophes = np.flatnonzero(codes == ord("'"))
    in_word[apostrophes] = in_word[apostrophes - 1] & in_word[apostrophes + 1]
    edges = np.flatnonzero(in_word[1:] != in_word[:-1])
    start, end = edges[::2] + 1, edges[1::2] + 1

    keys = _word_keys(text, raw, start, end)
    examples, kind = factorise(keys)
    words = lexicon.look_up(
        keys[examples], lambda new: _slices(text, start[examples[new]], end[examples[new]])
    )
    shape = words.shape.take(kind)
    bounds = np.append(np.searchsorted(start, origins), len(start))
    punctuation = np.flatnonzero(np.frombuffer(raw.translate(_IS_MARK), bool)[_PAD:-_PAD]) + _PAD
    gap = np.zeros(len(start) + 1, np.uint16)
    gap[bounds] = START | STOP
    tokens = Tokens(text, origins, bounds, start, end, kind, words, shape, gap, raw, punctuation, start[:0])
    return replace(tokens, wraps=_fill_gaps(tokens)) if len(start) else tokens


def _one_byte_each(text: str) -> bytes:
    """The text with an ASCII stand-in for each other character, so that offsets stay the same."""
    if text.isascii():
        return text.encode()
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    codes = points.astype(np.uint8)
    foreign = np.flatnonzero(points >= _FOREIGN)
    characters, which = np.unique(points[foreign], return_inverse=True)
    codes[foreign] = np.array([_stand_in(chr(point)) for point in characters.tolist()])[which]
    return codes.tobytes()


def _stand_in(character: str) -> int:
    category = unicodedata.category(character)
    if character in "’ʼ′":
        return ord("'")
    if character.isalnum() or category[0] == "M" or character == "\N{SOFT HYPHEN}":
        return _FOREIGN
    if category == "Pd" or character == "\N{MINUS SIGN}":
        return ord("-")
    if category in ("Zl", "Zp") or character == "\x85":
        return ord("\n")
    if character in "•◦▪●…。":
        return ord(";")
    if character in BOXES:
        return ord("+")
    plain = unicodedata.normalize("NFKC", character)
    return ord(plain) if len(plain) == 1 and plain.isascii() and not plain.isalnum() else ord(" ")


def _windows(raw: bytes) -> np.ndarray:
    return np.ndarray(len(raw) - 7, "<u8", raw, strides=(1,))


def _word_keys(text: str, raw: bytes, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """A hash of each word as written, read eight characters at a time."""
    windows = _windows(raw)
    sizes = end - start
    keys = (windows[start] & _TAIL_MASKS.take(sizes, mode="clip")) * MIX
    longer = np.flatnonzero(sizes > 8)
    for offset in range(8, _LONGEST_HASHED, 8):
        left = sizes[longer] - offset
        so_far = keys[longer]
        piece = windows[start[longer] + offset] & _TAIL_MASKS.take(left, mode="clip")
        keys[longer] = ((so_far ^ so_far >> np.uint64(29)) * MIX + piece) * MIX
        longer = longer[left > 8]
    if not text.isascii():
        foreign = np.flatnonzero(np.frombuffer(raw, np.uint8) == _FOREIGN)
        longer = np.union1d(longer, np.searchsorted(start, foreign, "right") - 1)
    keys[longer] = hash_strings(_slices(text, start[longer], end[longer]))
    return keys


def _fill_gaps(tokens: Tokens) -> np.ndarray:
    """Sets the bits of `gap`, and gives the words before which a line was only wrapped."""
    codes, places, gap = np.frombuffer(tokens.raw, np.uint8), tokens.punctuation, tokens.gap
    marks = _marks(codes, places)
    following = np.searchsorted(tokens.start, places)
    newlines = np.flatnonzero(marks == NEWLINE)
    bullets = newlines[newlines + 1 < len(marks)] + 1
    bullets = bullets[np.isin(codes[places[bullets]], _BULLETS)]
    marks[bullets[following[bullets] == following[bullets - 1]]] = STOP | BULLET
    marks[_before_first_word(tokens, following)] = 0
    np.bitwise_or.at(gap, following, marks)
    _end_sentences(tokens)
    newlines = newlines[lacks(gap[following[newlines]], START)]
    if not len(newlines):
        return newlines
    line_starts = np.sort(np.concatenate([tokens.origins, places[marks == NEWLINE] + 1]), kind="stable")
    return _end_lines(tokens, following[newlines], line_starts)


def _before_first_word(tokens: Tokens, following: np.ndarray) -> np.ndarray:
    """The marks that open a document. They share a gap with the end of the document before, and must not alter it."""
    rows = np.flatnonzero(has(tokens.gap[following], START))
    document = tokens.origins.searchsorted(tokens.punctuation[rows], "right") - 1
    return np.asarray(rows[following[rows] == tokens.bounds[document]])


def _marks(codes: np.ndarray, places: np.ndarray) -> np.ndarray:
    marks = _MARKS.take(codes[places])
    before, after, second = codes[places - 1], codes[places + 1], codes[places + 2]
    joined = _WORD[before] & _WORD[after]

    # Punctuation inside a name or number is no pause: "2,4-dinitro", "4.7", "1:1000", "bis(2-chloro)ether".
    digit_follows = (after >= ord("0")) & (after <= ord("9"))
    digit_precedes = (before >= ord("0")) & (before <= ord("9"))
    inner = joined & digit_precedes & digit_follows
    inner |= (marks == PERIOD) & (digit_follows & ~_WORD[before] | joined & (second == ord(".")))
    inner |= (marks == COMMA) & (second == ord("-")) & _WORD[after]
    inner |= (marks == OPEN) & (_WORD[before] | (before == ord("-")))
    inner |= (marks == CLOSE) & (_WORD[after] | (after == ord("-")))
    marks[inner & (marks & (PAUSE | PERIOD) > 0)] = 0
    marks[(marks == DASH) & (before == ord(" ")) & _SPACE[after]] |= COLON
    return marks


def _end_sentences(tokens: Tokens) -> None:
    """A full stop ends a sentence unless it closes an abbreviation, as in "Dr. Lee" and "E. coli"."""
    gap, shape = tokens.gap, tokens.shape
    at = np.flatnonzero(has(gap[1:-1], PERIOD)) + 1
    ends = lacks(shape[at - 1], ABBREVIATED)
    rows = np.flatnonzero(
        (tokens.end[at - 1] - tokens.start[at - 1] == 1) & has(shape[at - 1], CAPITALS | LOWER)
    )
    if len(rows):
        ends[rows] &= ~_follows_initial(tokens, at[rows])
    gap[at[ends]] |= STOP


def _follows_initial(tokens: Tokens, at: np.ndarray) -> np.ndarray:
    """A word in lower case goes on after one letter. Amid capitals, "E. COLI" and "P.R.N. PAIN" do too."""
    shape, before = tokens.shape[at], tokens.shape.take(at - 2, mode="clip")
    shouted = has(shape & tokens.shape[at - 1], CAPITALS) & lacks(before, LOWER | TITLE)
    dotted = tokens.start[at - 1] - tokens.end.take(at - 2, mode="clip") == 1
    dotted &= np.frombuffer(tokens.raw, np.uint8)[tokens.start[at - 1] - 1] == ord(".")
    goes_on = np.where(
        dotted,
        ~np.isin(tokens.words.folded[tokens.kind[at]], _SUBJECTS),
        lacks(shape, FREQUENT | FUNCTION_WORD),
    )
    return np.asarray(
        has(shape, LOWER) | shouted & goes_on & (tokens.start[at] - tokens.end[at - 1] <= len(". "))
    )


def _end_lines(tokens: Tokens, after_newline: np.ndarray, line_starts: np.ndarray) -> np.ndarray:
    """Marks the lines that end a sentence or an item. Gives the words before which one was only wrapped."""
    gap, firsts = tokens.gap, np.flatnonzero(run_starts(after_newline))
    at = after_newline[firsts]
    breaks = _line_breaks(tokens, at, np.diff(firsts, append=len(after_newline)), line_starts)
    wrapped = breaks.wrapped()
    fresh = (breaks.newlines > 1) | breaks.opens_sentence() & lacks(gap[at], COLON)
    gap[at[(breaks.newlines > 1) & ~wrapped]] |= PARAGRAPH
    gap[at[fresh & ~wrapped]] |= STOP
    gap[at[breaks.opens_item() & ~wrapped]] |= ITEM
    hyphenated = np.frombuffer(tokens.raw, np.uint8)[tokens.end[at - 1]] == ord("-")
    gap[at[wrapped & ~hyphenated]] &= ~np.uint16(NEWLINE)
    return np.asarray(at[wrapped])


def _line_breaks(tokens: Tokens, at: np.ndarray, newlines: np.ndarray, line_starts: np.ndarray) -> LineBreaks:
    gap, line_end = tokens.gap[at], tokens.end[at - 1]
    codes = np.frombuffer(tokens.raw + bytes(_LONGEST_OPENING), np.uint8)
    spaces = sliding_window_view(codes, _LONGEST_OPENING)[tokens.start[at]] <= ord(" ")
    spaces[:, -1] = True
    sentence_ends = np.flatnonzero(has(tokens.gap, STOP))
    return LineBreaks(
        document=np.searchsorted(tokens.bounds, at, "right") - 1,
        length=line_end - line_starts[np.searchsorted(line_starts, line_end) - 1],
        next_length=spaces.argmax(axis=1),
        newlines=newlines,
        shape_before=tokens.shape[at - 1],
        shape_after=tokens.shape[at],
        word_before=tokens.words.folded[tokens.kind[at - 1]],
        word_after=tokens.words.folded[tokens.kind[at]],
        after_comma=has(gap, COMMA | DASH),
        after_full_stop=has(gap, STOP),
        before_bullet=has(gap, BULLET),
        full_stop_follows=has(tokens.gap[sentence_ends[np.searchsorted(sentence_ends, at)]], PERIOD),
    )
