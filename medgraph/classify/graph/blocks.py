"""A block: one kind of feature under one weighting, with its trained weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from medgraph._util.arrays import Arrays
from medgraph.classify.core.stored import matrix_arrays, matrix_from
from medgraph.graphs.matrices import Columns, Matrix, unit_rows, with_values


def scaled(compact: Matrix, scale: np.ndarray) -> Matrix:
    """log(1 + count) times each feature's scale, at length 1."""
    return unit_rows(with_values(compact, np.log1p(compact.data) * scale.take(compact.indices)))


def dense(values: np.ndarray | Matrix) -> np.ndarray:
    return values if isinstance(values, np.ndarray) else values.toarray()


@dataclass(frozen=True)
class Block:
    kind: str  # in FEATURE_KINDS
    columns: Columns
    scale: np.ndarray
    weights: np.ndarray | Matrix  # columns by classes; sparse where classes are many

    def features(self, wide: Matrix) -> Matrix:
        return scaled(self.columns.compact(wide), self.scale)

    def arrays(self) -> Arrays:
        own = {"keys": self.columns.keys, "scale": self.scale}
        if not isinstance(self.weights, np.ndarray):
            return own | matrix_arrays("weights", self.weights)
        return own | {"weights": self.weights}

    @classmethod
    def from_arrays(cls, kind: str, arrays: Arrays) -> Self:
        weights = arrays["weights"] if "weights" in arrays else matrix_from("weights", arrays)
        return cls(kind, Columns(arrays["keys"]), arrays["scale"], weights)
