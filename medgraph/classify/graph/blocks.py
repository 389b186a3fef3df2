"""A block: one kind of feature under one weighting, with its trained weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from medgraph._util.arrays import Arrays
from medgraph.graphs.matrices import Columns, Matrix, unit_rows, with_values


def scaled(compact: Matrix, scale: np.ndarray) -> Matrix:
    """log(1 + count) times each feature's scale, at length 1."""
    return unit_rows(with_values(compact, np.log1p(compact.data) * scale.take(compact.indices)))


@dataclass(frozen=True)
class Block:
    kind: str  # in FEATURE_KINDS
    columns: Columns
    scale: np.ndarray
    weights: np.ndarray  # columns by classes

    def features(self, wide: Matrix) -> Matrix:
        return scaled(self.columns.compact(wide), self.scale)

    def arrays(self) -> Arrays:
        return {"keys": self.columns.keys, "scale": self.scale, "weights": self.weights}

    @classmethod
    def from_arrays(cls, kind: str, arrays: Arrays) -> Self:
        return cls(kind, Columns(arrays["keys"]), arrays["scale"], arrays["weights"])
