"""A mention keeps its brackets whole: "vitamin B(6)", "(S)-ketamine"."""

import numpy as np

from medgraph.extract.text.tokens import Tokens

_PAIRS = (b"()", b"[]")


def with_brackets(tokens: Tokens, first: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each run of words starts and ends in the text, with the other half of any bracket inside it."""
    codes = np.frombuffer(tokens.raw, np.uint8)
    start, end = tokens.start[first], tokens.end[stop - 1]
    rows = np.flatnonzero(stop - first > 1)
    openers, closers = (list(marks) for marks in zip(*_PAIRS, strict=True))
    rows = rows[np.isin(codes[start[rows] - 1], openers) | np.isin(codes[end[rows]], closers)]
    for row, low, high in zip(rows.tolist(), start[rows].tolist(), end[rows].tolist(), strict=True):
        start[row], end[row] = _widened(tokens.raw, low, high)
    return start, end


def _widened(raw: bytes, start: int, end: int) -> tuple[int, int]:
    for opener, closer in _PAIRS:
        if raw.find(opener, start, end) < 0 and raw.find(closer, start, end) < 0:
            continue
        depth = lowest = 0
        for code in raw[start:end]:
            depth += (code == opener) - (code == closer)
            lowest = min(lowest, depth)
        unopened, unclosed = -lowest, depth - lowest
        while unopened and raw[start - 1] == opener:
            start, unopened = start - 1, unopened - 1
        while unclosed and raw[end] == closer:
            end, unclosed = end + 1, unclosed - 1
    return start, end
