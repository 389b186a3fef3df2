"""Sparse matrices in a model file."""

import numpy as np

from medgraph._util.arrays import Arrays, nest, unnest
from medgraph.graphs.matrices import Matrix


def matrix_arrays(name: str, matrix: Matrix) -> Arrays:
    """Columns are stored in as few bytes as they need."""
    columns = matrix.indices.astype(np.min_scalar_type(matrix.shape[1]))
    offsets = matrix.indptr.astype(np.min_scalar_type(matrix.nnz))
    return nest(
        name, {"values": matrix.data, "columns": columns, "offsets": offsets, "shape": np.array(matrix.shape)}
    )


def matrix_from(name: str, arrays: Arrays) -> Matrix:
    own = unnest(name, arrays)
    entries = own["values"], own["columns"].astype(np.int32), own["offsets"].astype(np.int32)
    return Matrix(entries, shape=tuple(own["shape"].tolist()))
