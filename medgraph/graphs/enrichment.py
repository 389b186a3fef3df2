"""Enriched concept graphs and their edge-walk kernel (Shanavas and others, equations 4 to 13).

A graph's matrix E has node weights on its diagonal and link weights beside it. The kernel is the
cosine of two such matrices, so it equals a dot product of short vectors: the node weights, then
sqrt(2) times each link's weight. No matrix of documents by documents is needed to train.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from medgraph._util.arrays import Arrays
from medgraph.graphs.matrices import Columns, Matrix, keep_entries, unit_rows, with_values
from medgraph.ontology.hierarchy import Hierarchy, pair

SIMILARITY = 0.5
REDUCTION = 0.3


class SimilarPairs(NamedTuple):
    """S beside its diagonal: pairs of concept numbers, each with its value."""

    children: np.ndarray
    parents: np.ndarray
    values: np.ndarray

    @classmethod
    def of_hierarchy(cls, hierarchy: Hierarchy, concepts: np.ndarray, similarity: float) -> Self:
        """What `similarity.cypher` gives, for the estimators, which have no server."""
        rows, parents = hierarchy.parents(concepts)
        return cls(concepts[rows], parents, np.full(len(rows), similarity))


@dataclass(frozen=True)
class GraphSpace:
    """The concepts that graphs are made of, their weights, and S as a list of links."""

    concepts: Columns
    weights: np.ndarray
    children: np.ndarray
    parents: np.ndarray
    similarity: np.ndarray
    reduction: float
    diagonal: np.ndarray  # of S

    @classmethod
    def build(
        cls,
        concepts: Columns,
        weights: np.ndarray,
        pairs: SimilarPairs,
        reduction: float = REDUCTION,
        diagonal: np.ndarray | None = None,
    ) -> Self:
        """Keeps the pairs among the concepts. S is symmetric, so a pair that is given both ways is one link."""
        children, parents = concepts.positions(pairs.children), concepts.positions(pairs.parents)
        strengths = np.asarray(pairs.values, np.float64)
        usable = (children >= 0) & (parents >= 0) & (children != parents) & (strengths > 0)
        order = np.lexsort([parents, children])
        order = order[usable[order]]
        ends = np.minimum(children, parents)[order], np.maximum(children, parents)[order]
        kept = order[np.unique(pair(*ends), return_index=True)[1]]
        diagonal = np.ones(len(concepts)) if diagonal is None else diagonal
        return cls(concepts, weights, children[kept], parents[kept], strengths[kept], reduction, diagonal)

    @cached_property
    def similarity_matrix(self) -> Matrix:
        return self._symmetric(self.diagonal, self.similarity)

    @cached_property
    def incidence(self) -> Matrix:
        """Concepts by links: 1 at each link's two ends."""
        links = np.tile(np.arange(len(self.children), dtype=np.int32), 2)
        ends = np.concatenate([self.children, self.parents]).astype(np.int32)
        return Matrix((np.ones(len(ends)), (ends, links)), shape=(len(self.concepts), len(self.children)))

    def weighted(self, counts: Matrix) -> Matrix:
        """v, from wide counts."""
        compact = self.concepts.compact(counts)
        values = compact.data * self.weights[compact.indices]
        return keep_entries(with_values(compact, values), values > 0)

    def graphs(self, counts: Matrix) -> tuple[Matrix, Matrix]:
        """Documents by concepts with the node weights, and documents by links with the link weights."""
        v = self.weighted(counts)
        sums = v @ self.incidence
        # Both products have the same entries in the same order, since none of their terms cancel.
        mentioned_ends = (with_values(v, np.ones(v.nnz)) @ self.incidence).data
        damping = np.where(mentioned_ends > 1, 1, self.reduction)
        return v @ self.similarity_matrix, with_values(
            sums, sums.data * damping * self.similarity[sums.indices] / 2
        )

    def features(self, counts: Matrix) -> Matrix:
        """Vectors whose dot products are the kernel. A document without concepts gets zeros."""
        nodes, links = self.graphs(counts)
        return unit_rows(sparse.hstack([nodes, links * np.sqrt(2)], format="csr"))

    def adjacency(self, counts: Matrix) -> Matrix:
        """E, for the first document."""
        nodes, links = self.graphs(counts[:1])
        return self._symmetric(nodes.toarray()[0], links.toarray()[0])

    def _symmetric(self, diagonal: np.ndarray, links: np.ndarray) -> Matrix:
        size = len(self.concepts)
        rows = np.concatenate([np.arange(size), self.children, self.parents]).astype(np.int32)
        columns = np.concatenate([np.arange(size), self.parents, self.children]).astype(np.int32)
        matrix = Matrix((np.concatenate([diagonal, links, links]), (rows, columns)), shape=(size, size))
        matrix.eliminate_zeros()
        return matrix

    def arrays(self) -> Arrays:
        names = ("weights", "children", "parents", "similarity", "diagonal")
        columns = {name: getattr(self, name) for name in names}
        return {**columns, "concepts": self.concepts.keys, "reduction": np.array([self.reduction])}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            Columns(arrays["concepts"]),
            arrays["weights"],
            arrays["children"],
            arrays["parents"],
            arrays["similarity"],
            float(arrays["reduction"][0]),
            arrays.get("diagonal", np.ones(len(arrays["concepts"]))),  # format 1 has none
        )
