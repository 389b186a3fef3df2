"""`Reading.records` as JSON Lines, made from its arrays without a dictionary for each mention."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import orjson

from medgraph._util.arrays import distinct
from medgraph.extract.context.sections import NO_SECTION
from medgraph.extract.flags import FLAGS
from medgraph.extract.mentions import Reading
from medgraph.extract.vocabulary.vocabulary import Vocabulary

_OPEN = b'{"start":'
_NEXT = b"," + _OPEN
# Batches share most of their concepts.
_written_concepts: WeakKeyDictionary[Vocabulary, tuple[np.ndarray, np.ndarray]] = WeakKeyDictionary()


def mention_lines(reading: Reading, ids: Sequence[Any]) -> bytes:
    """For each document, a line with its `id` and `mentions`."""
    first, stop, concept = reading.mentions
    starts, ends = reading.offsets(first, stop)
    originals = reading.plain.originals
    places = zip(reading.document.tolist(), starts.tolist(), ends.tolist(), strict=True)
    texts = [originals[document][start:end] for document, start, end in places]
    columns = [
        _offset_fields(starts, ends),
        _each(texts),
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


def _offset_fields(starts: np.ndarray, ends: np.ndarray) -> list[bytes]:
    """Each as `3,"end":8,"text":`."""
    pairs = orjson.dumps(np.column_stack([starts, ends]), option=orjson.OPT_SERIALIZE_NUMPY)
    lines = (pairs[1:-1] + b",").replace(b"],", b"\n").replace(b",", b',"end":').replace(b"\n", b',"text":')
    return lines.split(b"[")[1:]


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
    return list(written.take(concepts).tolist())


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
    return list(np.array(written, object).take(np.searchsorted(found, combination)).tolist())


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
