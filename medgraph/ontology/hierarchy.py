"""The is-a links between numbered concepts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from medgraph._util.arrays import Arrays, distinct, positions_in, spread

MAX_HOPS = 16
# Where sources are merged, as in the UMLS, a few hops can reach thousands of concepts.
MAX_ANCESTORS = 64

_SHIFT = 32


def pair(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Two non-negative 32-bit numbers as one, which sorts by the first and then the second."""
    return first.astype(np.int64) << _SHIFT | second


def unpair(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return pairs >> _SHIFT, pairs & (1 << _SHIFT) - 1


@dataclass(frozen=True)
class Hierarchy:
    offsets: np.ndarray
    targets: np.ndarray

    @classmethod
    def build(cls, size: int, children: np.ndarray, parents: np.ndarray) -> Self:
        """Repeated links and self-loops are dropped; cycles may stay."""
        children, parents = unpair(distinct(pair(children, parents)[children != parents]))
        offsets = np.concatenate([[0], np.bincount(children, minlength=size).cumsum()])
        return cls(offsets.astype(np.int32), parents.astype(np.int32))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def links(self) -> tuple[np.ndarray, np.ndarray]:
        return np.repeat(np.arange(len(self)), np.diff(self.offsets)), self.targets

    def parents(self, concepts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each link upward: its position in `concepts`, and the parent."""
        starts = self.offsets[concepts]
        rows, positions = spread(starts, self.offsets[concepts + 1] - starts)
        return rows, self.targets[positions]

    def ancestors(
        self, concepts: np.ndarray, max_hops: int = MAX_HOPS, most: int = MAX_ANCESTORS
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Position in `concepts`, ancestor and fewest hops. A concept is its own ancestor at 0 hops."""
        frontier = seen = pair(np.arange(len(concepts)), concepts)
        levels = [frontier]
        reached = np.ones(len(concepts), np.int64)
        while len(frontier) and len(levels) <= max_hops:
            rows, nodes = unpair(frontier)
            climbing = reached[rows] < most
            owners, parents = self.parents(nodes[climbing])
            frontier = distinct(pair(rows[climbing][owners], parents))
            frontier = frontier[positions_in(seen, frontier) < 0]
            seen = np.sort(np.concatenate([seen, frontier]))
            reached += np.bincount(unpair(frontier)[0], minlength=len(concepts))
            levels.append(frontier)
        hops = np.repeat(np.arange(len(levels)), [len(level) for level in levels])
        return *unpair(np.concatenate(levels)), hops

    def descendants(self, concepts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `ancestors`, downward and however many."""
        children, parents = self.links()
        return self.build(len(self), parents, children).ancestors(concepts, most=len(self))

    def path(self, concept: int, ancestor: int) -> list[int]:
        """A shortest way up from a concept to its ancestor, both included; empty if there is none."""
        routes = {concept: [concept]}
        queue = [concept]
        for node in queue:
            if node == ancestor:
                return routes[node]
            for parent in self.targets[self.offsets[node] : self.offsets[node + 1]].tolist():
                if parent not in routes:
                    routes[parent] = [*routes[node], parent]
                    queue.append(parent)
        return []

    def arrays(self) -> Arrays:
        return dict(vars(self))
