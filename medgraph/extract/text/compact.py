"""Tables that are small on disk and need no unpacking as a whole, since every model carries its vocabulary."""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Self

import numpy as np

from medgraph._util.arrays import Arrays, Strings, nest, run_starts, unnest

_WINDOW = 8  # checks
_BLOCK = 64  # strings
_CACHED_BLOCKS = 8192
_SEPARATOR = b"\xff"  # no UTF-8 has it


@dataclass(frozen=True)
class SortedKeys:
    """Well-mixed 64-bit hashes in under five bytes each.

    A key's first bits choose its bucket, and the next 32 are kept. About one absent key in a billion
    is taken for one that is there.
    """

    starts: np.ndarray  # of each bucket in `checks`, and then their end
    checks: np.ndarray  # and then a window of others, so that one can be read from any position

    @classmethod
    def build(cls, ordered: np.ndarray, check: type[np.unsignedinteger] = np.uint32) -> Self:
        """With `np.uint16` as the `check`, it is half the size, and errs once in ten thousand."""
        bits = max(1, len(ordered).bit_length() - 3)
        buckets, checks = _split(ordered, bits, np.dtype(check))
        starts = np.append(0, np.bincount(buckets, minlength=1 << bits).cumsum())
        return cls(
            starts.astype(np.int32),
            np.append(checks, np.full(_WINDOW, ~checks[-1] if len(checks) else 0, check)),
        )

    def get(self, keys: np.ndarray) -> np.ndarray:
        """The first position of each key, or -1."""
        buckets, wanted = _split(keys, (len(self.starts) - 1).bit_length() - 1, self.checks.dtype)
        at, ends = self.starts.take(buckets), self.starts.take(buckets + 1)
        found = np.full(len(keys), -1, np.int32)
        pending = np.arange(len(keys))
        while len(pending):
            # A window's checks are compared at once, and their eight answers read as one number.
            equal = self._windows[at].view(self.checks.dtype) == np.repeat(wanted, _WINDOW)
            hits = np.flatnonzero(equal.view(np.uint64))
            places = at[hits] + equal.reshape(-1, _WINDOW)[hits].argmax(axis=1)
            inside = places < ends[hits]
            found[pending[hits[inside]]] = places[inside]
            ends[hits] = 0
            rest = np.flatnonzero(at + _WINDOW < ends)
            pending, at, ends, wanted = pending[rest], at[rest] + _WINDOW, ends[rest], wanted[rest]
        return found

    @cached_property
    def _windows(self) -> np.ndarray:
        """The checks from each position on, as one element."""
        size = self.checks.itemsize
        return np.ndarray(
            len(self.checks) - _WINDOW + 1, f"V{size * _WINDOW}", self.checks.data, strides=(size,)
        )

    def repeats(self, firsts: np.ndarray, most: int) -> np.ndarray:
        """How often the key at each first position is there, up to a limit."""
        counts, checks = np.ones(len(firsts), np.intp), self.checks.take(firsts)
        pending = np.flatnonzero(self.checks.take(firsts + 1) == checks)
        while len(pending) and counts[pending[0]] < most:
            counts[pending] += 1
            pending = pending[self.checks.take(firsts[pending] + counts[pending]) == checks[pending]]
        return counts

    def arrays(self) -> Arrays:
        return {"starts": self.starts, "checks": self.checks}


def _split(keys: np.ndarray, bits: int, check: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    check_bits = 8 * check.itemsize
    leading = keys >> np.uint64(64 - bits - check_bits)
    return (leading >> np.uint64(check_bits)).view(np.int64), leading.astype(check)


@dataclass(frozen=True)
class KeyMap:
    """From hashes to small non-negative numbers."""

    keys: SortedKeys
    values: np.ndarray  # with one more at the end, as the keys have

    @classmethod
    def build(cls, keys: np.ndarray, values: np.ndarray, check: type[np.unsignedinteger] = np.uint32) -> Self:
        """Of repeated keys, the first is kept."""
        order = np.argsort(keys, kind="stable")
        order = order[run_starts(keys[order])]
        smallest = np.min_scalar_type(int(values.max(initial=0)))
        return cls(SortedKeys.build(keys[order], check), np.append(values[order], 0).astype(smallest))

    def get(self, keys: np.ndarray) -> np.ndarray:
        """The value of each key, or -1."""
        positions = self.keys.get(keys)
        return np.where(positions >= 0, self.values.take(positions).astype(np.int32), -1)

    def arrays(self) -> Arrays:
        return {**self.keys.arrays(), "values": self.values}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(SortedKeys(arrays["starts"], arrays["checks"]), arrays["values"])


class PackedStrings:
    """A list of strings, compressed in blocks. Only the blocks that are asked for are unpacked."""

    def __init__(self, packed: np.ndarray, offsets: np.ndarray, heads: Strings) -> None:
        self._packed, self._offsets = packed, offsets
        self._heads = heads  # each block's first string
        self._block = lru_cache(_CACHED_BLOCKS)(self._unpack)
        self._length = (len(heads) - 1) * _BLOCK + len(self._block(len(heads) - 1)) if len(heads) else 0

    @classmethod
    def build(cls, strings: Iterable[str]) -> Self:
        return cls.pack(Strings.build(strings))

    @classmethod
    def pack(cls, strings: Strings, level: int = 6) -> Self:
        """`level` is zlib's."""
        separated = np.insert(strings.block, strings.offsets[1:], ord(_SEPARATOR)).data
        firsts = np.append(np.arange(0, len(strings), _BLOCK), len(strings))
        bounds = (strings.offsets[firsts] + firsts).tolist()
        blocks = [zlib.compress(separated[start : end - 1], level) for start, end in pairwise(bounds)]
        offsets = np.cumsum([0, *map(len, blocks)])
        return cls(
            np.frombuffer(b"".join(blocks), np.uint8), offsets, Strings.build(strings.take(firsts[:-1]))
        )

    def __len__(self) -> int:
        return self._length

    def _bytes(self, block: int) -> bytes:
        return zlib.decompress(self._packed[self._offsets[block] : self._offsets[block + 1]].data)

    def _unpack(self, block: int) -> list[bytes]:
        return self._bytes(block).split(_SEPARATOR)

    def take(self, positions: np.ndarray) -> list[str]:
        """Quickest for positions in order."""
        blocks, places = np.divmod(positions, _BLOCK)
        return [
            self._block(block)[place].decode()
            for block, place in zip(blocks.tolist(), places.tolist(), strict=True)
        ]

    @cached_property
    def _first_of_each_block(self) -> list[str]:
        return self._heads.take(np.arange(len(self._heads)))

    def positions(self, wanted: Sequence[str]) -> np.ndarray:
        """Where each string stands in a list that is sorted, or -1."""
        found = {}
        for text in sorted(set(wanted)):
            block = max(bisect_right(self._first_of_each_block, text) - 1, 0)
            strings, encoded = self._block(block), text.encode(errors="surrogatepass")
            place = bisect_left(strings, encoded)
            found[text] = block * _BLOCK + place if strings[place : place + 1] == [encoded] else -1
        return np.fromiter(map(found.get, wanted), np.int32, len(wanted))

    def containing(self, part: str) -> np.ndarray:
        """The positions of the strings that hold a part, whatever the case of their plain letters."""
        needle, found = part.encode().lower(), []
        for block in range(len(self._heads)):
            if needle in (strings := self._bytes(block).lower()):
                found += [
                    block * _BLOCK + at for at, each in enumerate(strings.split(_SEPARATOR)) if needle in each
                ]
        return np.array(found, np.intp)

    def arrays(self) -> Arrays:
        return {"packed": self._packed, "offsets": self._offsets, **nest("heads", self._heads.arrays())}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["packed"], arrays["offsets"], Strings(**unnest("heads", arrays)))
