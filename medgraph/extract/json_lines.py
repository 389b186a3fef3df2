"""`Reading.records` as JSON Lines, made from its arrays without a dictionary for each mention."""

from collections.abc import Sequence
from functools import cache
from typing import Any, cast
from weakref import WeakKeyDictionary

import numpy as np
import orjson

from medgraph._util.arrays import distinct
from medgraph.extract.context.sections import NO_SECTION
from medgraph.extract.flags import FLAGS
from medgraph.extract.mentions import Reading
from medgraph.extract.vocabulary.vocabulary import Vocabulary

_COMMON_OFFSETS = 4096
_OPEN = b'{"start":'
_NEXT = b"," + _OPEN
# Batches share most of their concepts.
_written_concepts: WeakKeyDictionary[Vocabulary, tuple[np.ndarray, np.ndarray]] = WeakKeyDictionary()


def mention_lines(reading: Reading, ids: Sequence[Any]) -> bytes:
    """For each document, a line with its `id` and `mentions`."""
    first, stop, concept = reading.mentions
    starts, ends = reading.offsets(first, stop)
    columns = [
        _numbers(starts, b',"end":'),
        _numbers(ends, b',"text":'),
        _texts(reading, starts, ends),
        _concept_fields(reading, concept),
        _context_fields(reading),
        _optional_fields(reading),
    ]
    pieces: list[Any] = [None] * (len(columns) * len(first))
    for place, column in enumerate(columns):
        pieces[place :: len(columns)] = column

    # Each mention's last piece also opens the next one, which the last of a document takes back.
    bounds = (np.searchsorted(first, reading.tokens.bounds) * len(columns)).tolist()
    lines = []
    for document_id, low, high in zip(ids, bounds, bounds[1:], strict=False):
        if low < high:
            pieces[high - 1] = pieces[high - 1].removesuffix(_NEXT)
        mentions = b"".join([_OPEN, *pieces[low:high]]) if low < high else b""
        lines += [b'{"id":', orjson.dumps(document_id), b',"mentions":[', mentions, b"]}\n"]
    return b"".join(lines)


def _each(values: list[str]) -> list[bytes]:
    """The JSON of each string. With indentation, a line break stands only between two of them."""
    written = orjson.dumps(values, option=orjson.OPT_INDENT_2)
    return written[len(b"[\n  ") : -len(b"\n]")].split(b",\n  ") if values else []


def _texts(reading: Reading, starts: np.ndarray, ends: np.ndarray) -> list[bytes]:
    """Most mentions are one word, whose text is cut out only once."""
    tokens, (first, stop, _) = reading.tokens, reading.mentions
    unchanged = ends - starts == tokens.end.take(first) - tokens.start.take(first)  # holds no markup
    one_word = np.flatnonzero((stop - first == 1) & unchanged)
    kinds = tokens.kind.take(first[one_word])
    example_of_kind = np.empty(len(tokens.words.shape), np.intp)
    example_of_kind[kinds] = one_word
    example = np.arange(len(first))
    example[one_word] = example_of_kind.take(kinds)
    rows, originals = np.flatnonzero(example == np.arange(len(first))), reading.plain.originals
    places = zip(reading.document[rows].tolist(), starts[rows].tolist(), ends[rows].tolist(), strict=True)
    written = np.empty(len(first), object)
    written[rows] = _each([originals[document][start:end] for document, start, end in places])
    return cast(list[bytes], written.take(example).tolist())


def _numbers(values: np.ndarray, then: bytes) -> list[bytes]:
    """Each value, followed by the name of the next field."""
    common = _common_numbers(then)
    written = common.take(values, mode="clip")
    rare = np.flatnonzero(values >= len(common))
    written[rare] = np.array([b"%d%b" % (value, then) for value in values[rare].tolist()], object)
    return cast(list[bytes], written.tolist())


@cache
def _common_numbers(then: bytes) -> np.ndarray:
    return np.array([b"%d%b" % (value, then) for value in range(_COMMON_OFFSETS)], object)


def _fields(**values: Any) -> bytes:
    return b"," + orjson.dumps(values)[1:-1]


def _concept_fields(reading: Reading, concepts: np.ndarray) -> list[bytes]:
    vocabulary = reading.vocabulary
    if vocabulary not in _written_concepts:
        _written_concepts[vocabulary] = np.empty(len(vocabulary), object), np.zeros(len(vocabulary), bool)
    written, known = _written_concepts[vocabulary]
    new = distinct(concepts[~known.take(concepts)])
    named = zip(_each(vocabulary.ids(new)), _each(vocabulary.names(new)), strict=True)
    written[new] = np.array([b',"concept":%b,"name":%b' % each for each in named], object)
    known[new] = True
    return cast(list[bytes], written.take(concepts).tolist())


def _context_fields(reading: Reading) -> list[bytes]:
    """Few combinations of flags and section occur, so each is written once."""
    columns = [*(reading.flags[flag.name] for flag in FLAGS), reading.headings.value[reading.heading]]
    sizes = (*(2 for _ in FLAGS), len(reading.section_names))
    combination = np.ravel_multi_index(columns, sizes)
    found, written = distinct(combination), []
    for *flags, section in zip(*np.unravel_index(found, sizes), strict=True):
        name = reading.section_names[section]
        values = {flag.name: bool(value) for flag, value in zip(FLAGS, flags, strict=True)}
        written.append(_fields(**values, section=None if name == NO_SECTION else name))
    return cast(list[bytes], np.array(written, object).take(np.searchsorted(found, combination)).tolist())


def _optional_fields(reading: Reading) -> list[bytes]:
    """The cues and candidates, and the mention's end."""
    written = [b"}" + _NEXT] * len(reading.document)
    fields: list[tuple[str, dict[int, Any]]] = [
        (flag.cue_field, dict(reading.cues(flag.name))) for flag in FLAGS
    ]
    for field, values in reversed([*fields, ("candidates", reading.candidates())]):
        name = b',"%b":' % field.encode()
        for row, value in values.items():
            written[row] = name + orjson.dumps(value) + written[row]
    return written
