"""Cycles in a hierarchy."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components


def cycles(size: int, children: np.ndarray, parents: np.ndarray) -> list[np.ndarray]:
    """Each group of two or more concepts that are all one another's ancestors."""
    graph = sparse.csr_array((np.ones(len(children), bool), (children, parents)), shape=(size, size))
    _, groups = connected_components(graph, connection="strong")
    members = np.flatnonzero(np.bincount(groups)[groups] > 1)
    members = members[np.argsort(groups[members], kind="stable")]
    return np.split(members, np.flatnonzero(np.diff(groups[members])) + 1) if len(members) else []
