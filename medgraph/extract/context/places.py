"""Positions of words, for asking "where is the next comma?" of many words at once."""

import numpy as np


class Places:
    """Positions in order, among `size` words."""

    def __init__(self, positions: np.ndarray, size: int) -> None:
        self.positions, self._size = positions, size
        self._fenced = np.concatenate([[-1], positions, [size]])

    def together_with(self, *others: np.ndarray) -> "Places":
        return Places(np.sort(np.concatenate([self.positions, *others]), kind="stable"), self._size)

    def only(self, chosen: np.ndarray) -> "Places":
        return Places(self.positions[chosen], self._size)

    def next_from(self, start: np.ndarray, skip: int | np.ndarray = 0) -> np.ndarray:
        """The first place at or after each start, or the end of the batch."""
        return np.asarray(self._fenced.take(self.positions.searchsorted(start) + 1 + skip, mode="clip"))

    def last_before(self, stop: np.ndarray, skip: int = 0) -> np.ndarray:
        """The last place before each stop, or -1."""
        return np.asarray(self._fenced.take(self.positions.searchsorted(stop) - skip, mode="clip"))

    def count(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """How many places lie from each start up to, and without, each stop."""
        return np.asarray(self.positions.searchsorted(stop) - self.positions.searchsorted(start))

    def hold(self, words: np.ndarray) -> np.ndarray:
        """Which of the words are places."""
        return np.asarray(self._fenced[self.positions.searchsorted(words) + 1] == words) & (
            words < self._size
        )
