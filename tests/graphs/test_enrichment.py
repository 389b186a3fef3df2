import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from medgraph.graphs.enrichment import GraphSpace, SimilarPairs
from medgraph.graphs.matrices import WIDTH, Columns, Matrix, with_ancestors
from medgraph.graphs.srw import srw
from medgraph.ontology.hierarchy import Hierarchy


def wide(counts):
    matrix = Matrix(np.array(counts, float))
    return Matrix((matrix.data, matrix.indices, matrix.indptr), shape=(len(counts), WIDTH))


def literal_srw(counts, labels):
    weights = []
    for present in (counts > 0).T:
        relevance, density = [], []
        for label in set(labels):
            inside = labels == label
            a, b, c = (present & inside).sum(), (~present & inside).sum(), (present & ~inside).sum()
            relevance.append(np.log2(2 + a / max(1, c)) * np.log2(2 + a / max(1, b)))
            density.append(a / inside.sum())
        weights.append(max(relevance) * np.log10(1 / np.mean(density)) if present.any() else 0)
    return np.array(weights)


def literal_graph(v, similarity, x=0.3):
    a1 = np.diag(v) @ (similarity * np.where(v > 0, 1, x))
    a2 = (a1 + a1.T) / 2
    return np.diag(v @ similarity) + a2 - np.diag(np.diag(a2))


@given(st.integers(0, 10_000))
def test_the_sparse_form_equals_the_papers_equations(seed):
    random = np.random.default_rng(seed)
    counts, labels = random.poisson(0.5, (9, 7)), random.integers(3, size=9)
    children, parents = random.integers(7, size=(2, 8))  # with cycles, repeats and self-loops
    similarity = np.zeros((7, 7))
    similarity[children, parents] = similarity[parents, children] = 0.5
    np.fill_diagonal(similarity, 1)
    weights = srw(Matrix(counts.astype(float)), np.eye(3, dtype=bool)[labels])
    np.testing.assert_allclose(weights, literal_srw(counts, labels), atol=1e-12)

    space = GraphSpace.build(Columns(np.arange(7)), weights, SimilarPairs(children, parents, np.full(8, 0.5)))
    graphs = [literal_graph(row * weights, similarity) for row in counts]
    expected = [
        [(a * b).sum() / (np.linalg.norm(a) * np.linalg.norm(b) or 1) for a in graphs] for b in graphs
    ]
    features = space.features(wide(counts))
    kernel = (features @ features.T).toarray()
    np.testing.assert_allclose(kernel, expected, atol=1e-12)
    np.testing.assert_allclose(space.adjacency(wide(counts)).toarray(), graphs[0], atol=1e-12)
    np.testing.assert_allclose(kernel, kernel.T)
    assert np.linalg.eigvalsh(kernel).min() > -1e-9
    np.testing.assert_allclose(space.features(wide(counts[4:5])).toarray(), features[[4]].toarray())


def test_a_case_worked_by_hand():
    # Concepts 0 and 2 are children of 1, and v = (2, 4, 0).
    space = GraphSpace.build(
        Columns(np.arange(3)),
        np.array([1.0, 4, 3]),
        SimilarPairs(np.array([0, 2]), np.array([1, 1]), np.full(2, 0.5)),
    )
    # Nodes: 2 + 4/2, 4 + 2/2, 4/2. Links: 0.5 * (2 + 4) / 2, and 0.5 * 0.3 * 4 / 2.
    np.testing.assert_allclose(
        space.adjacency(wide([[2, 1, 0]])).toarray(), [[4, 1.5, 0], [1.5, 5, 0.3], [0, 0.3, 2]]
    )
    # With v = (0, 0, 3): nodes 0, 1.5 and 3, and one link of 0.225.
    one, other = space.features(wide([[2, 1, 0], [0, 0, 1]])).toarray()
    assert np.isclose(one @ other, (7.5 + 6 + 2 * 0.3 * 0.225) / np.sqrt(49.68 * 11.35125))


def test_srw_worked_by_hand():
    # a = 2, b = 0, c = 1 in the first class, and a mean density of (1 + 1/2) / 2.
    weights = srw(Matrix([[1.0], [3], [1], [0]]), np.eye(2, dtype=bool)[[0, 0, 1, 1]])
    assert np.isclose(weights[0], 2 * 2 * np.log10(4 / 3))


def test_ancestors_count_once_by_their_fewest_hops_despite_a_cycle():
    hierarchy = Hierarchy.build(4, np.array([0, 1, 0, 2, 3, 3]), np.array([1, 2, 2, 3, 0, 3]))
    lifted = with_ancestors(wide([[2, 0, 0, 0]]), hierarchy, 0.5)
    assert dict(zip(lifted.indices, lifted.data, strict=True)) == {0: 2, 1: 1, 2: 1, 3: 0.5}
