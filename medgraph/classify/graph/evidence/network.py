"""The shared model: from the signals of a document and label to a score, by way of one hidden layer."""

from typing import NamedTuple

import numpy as np


class Network(NamedTuple):
    direct: np.ndarray  # for each signal
    offset: np.ndarray  # one number
    hidden: np.ndarray  # signals by units
    thresholds: np.ndarray  # for each unit
    output: np.ndarray

    def scores(self, signals: np.ndarray) -> np.ndarray:
        """`signals` has a row for each pair."""
        units = signals @ self.hidden
        units += self.thresholds
        return np.asarray(np.maximum(units, 0, out=units) @ self.output + signals @ self.direct + self.offset)

    def shares(self, signals: np.ndarray, blank: np.ndarray) -> np.ndarray:
        """Each signal's part in how far the score lies above that of `blank`.

        These are the integrated gradients along the straight way between the two, so they add up exactly.
        """
        start, end = (each.astype(float) @ self.hidden + self.thresholds for each in (blank, signals))
        moved = end != start
        active = np.where(
            moved, (np.maximum(end, 0) - np.maximum(start, 0)) / np.where(moved, end - start, 1), end > 0
        )
        return np.asarray((signals - blank) * (self.direct + (active * self.output) @ self.hidden.T))

    def reordered(self, stored: list[str], wanted: list[str]) -> "Network":
        """For today's list of signals. One that the stored model did not know weighs nothing."""
        rows = [stored.index(name) if name in stored else -1 for name in wanted]
        direct, hidden = np.pad(self.direct, (0, 1)), np.pad(self.hidden, [(0, 1), (0, 0)])
        return self._replace(direct=direct[rows], hidden=hidden[rows])
