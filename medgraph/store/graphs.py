"""Each document's enriched graph, as nodes and links of its own."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from medgraph._util.arrays import fingerprint, positions_in
from medgraph._util.label_spelling import label_key
from medgraph._util.texts import in_batches
from medgraph.extract.vocabulary.vocabulary import Vocabulary
from medgraph.graphs.enrichment import SIMILARITY, GraphSpace, SimilarPairs
from medgraph.graphs.matrices import WIDTH, Columns, Matrix, entry_rows, tally
from medgraph.graphs.srw import srw_of_frequencies
from medgraph.ontology.hierarchy import pair
from medgraph.store.connection import Database, Step
from medgraph.store.mentions import StoredCounts

_NODES_AT_ONCE = 2500


def fit_space(
    database: Database,
    dataset: str,
    pages: Iterable[StoredCounts],
    vocabulary: Vocabulary,
    fit_on: set[str] | None = None,
) -> GraphSpace:
    """srw from the labelled documents among `fit_on`, and S from Cypher. Where labels say nothing, srw is 1."""
    seen, labelled = Matrix((1, WIDTH)), Matrix((1, WIDTH))
    by_class: dict[object, Matrix] = {}
    sizes = Counter[object]()

    def holders(counts: Matrix, rows: list[int]) -> Matrix:
        concepts = counts[np.array(rows, np.intp)].indices
        return tally(np.zeros(len(concepts), np.intp), concepts, 1).astype(np.float64)

    for page in pages:
        counts = page.counts["count"]
        rows = [row for row, document in enumerate(page.ids) if fit_on is None or document in fit_on]
        seen += holders(counts, rows)
        labelled += holders(counts, [row for row in rows if page.labels[row]])
        members: dict[object, list[int]] = {}
        for row in rows:
            for key in set(map(label_key, page.labels[row])):
                members.setdefault(key, []).append(row)
        for key, own in members.items():
            by_class[key] = by_class.get(key, Matrix((1, WIDTH))) + holders(counts, own)
            sizes[key] += len(own)

    concepts = Columns.used_in(seen)
    weights = np.ones(len(concepts))
    if len(sizes) > 1:
        keys = sorted(sizes, key=str)
        anywhere, *in_class = (
            concepts.compact(row).toarray()[0] for row in (labelled, *map(by_class.get, keys))
        )
        relevance = srw_of_frequencies(
            np.column_stack(in_class), anywhere, np.array([sizes[key] for key in keys])
        )
        weights[anywhere > 0] = relevance[anywhere > 0]
    return GraphSpace.build(concepts, weights, read_similar_pairs(database, dataset, vocabulary))


def read_similar_pairs(
    database: Database,
    dataset: str,
    vocabulary: Vocabulary,
    similarity: float = SIMILARITY,
    count_all: bool = False,
) -> SimilarPairs:
    """S as `similarity.cypher` derives it. With `count_all`, it also covers concepts that no document affirms."""
    concepts = "mentioned" if count_all else "affirmed"
    rows = database.run("similarity", dataset=dataset, similarity=similarity, concepts=concepts)
    children, parents = (vocabulary.numbers([str(row[end]) for row in rows]) for end in ("child", "parent"))
    return SimilarPairs(children, parents, np.array([row["similarity"] for row in rows], np.float64))


def write_graphs(
    database: Database, dataset: str, pages: Iterable[StoredCounts], space: GraphSpace, vocabulary: Vocabulary
) -> int:
    """Rewrites the graphs that differ from the stored ones, each within one transaction, and counts them."""
    written = 0

    def transactions() -> Iterator[list[Step]]:
        nonlocal written
        stale = (graph for page in pages for graph in _stale_graphs(page, space, vocabulary))
        for batch in in_batches(stale, lambda graph: len(graph.concepts), _NODES_AT_ONCE):
            written += len(batch)
            numbers: dict[str, int] = {}
            rows = []
            for graph in batch:
                places = [numbers.setdefault(concept, len(numbers)) for concept in graph.concepts]
                nodes = list(zip(places, graph.weights, strict=True))
                rows.append(
                    (
                        graph.document,
                        graph.digest,
                        nodes[: graph.mentioned],
                        nodes[graph.mentioned :],
                        graph.links,
                    )
                )
            yield [
                ("dataset/delete_graphs", {"dataset": dataset, "ids": [row[0] for row in rows]}),
                ("dataset/write_graphs", {"dataset": dataset, "concepts": list(numbers), "rows": rows}),
            ]

    database.write_all(transactions())
    return written


class _Graph(NamedTuple):
    document: str
    digest: str
    concepts: list[str]  # the mentioned ones first
    weights: list[float]
    mentioned: int
    links: list[tuple[int, int, float]]  # child and parent as places in `concepts`, and the weight


def _stale_graphs(page: StoredCounts, space: GraphSpace, vocabulary: Vocabulary) -> Iterator[_Graph]:
    counts = page.counts["count"]
    nodes, links = space.graphs(counts)
    nodes.sort_indices()
    links.sort_indices()
    compact = space.concepts.compact(counts)
    node_rows, link_rows = entry_rows(nodes), entry_rows(links)
    cells = pair(node_rows, nodes.indices)
    mentioned = positions_in(pair(entry_rows(compact), compact.indices), cells) >= 0
    # Within a document, the query numbers the mentioned nodes first.
    order = np.lexsort([~mentioned, node_rows])
    number = np.empty(len(order), np.intp)
    number[order] = np.arange(len(order)) - nodes.indptr[node_rows]
    child, parent = (
        number[np.searchsorted(cells, pair(link_rows, ends[links.indices]))]
        for ends in (space.children, space.parents)
    )
    mentioned_counts = np.bincount(node_rows[mentioned], minlength=len(page.ids)).tolist()
    concepts, weights = space.concepts.keys[nodes.indices[order]], nodes.data[order].tolist()
    link_entries = list(zip(child.tolist(), parent.tolist(), links.data.tolist(), strict=True))
    ids, names = vocabulary.ids(concepts), vocabulary.names(concepts)

    spans = zip(pairwise(nodes.indptr.tolist()), pairwise(links.indptr.tolist()), strict=True)
    for row, ((low, high), (start, stop)) in enumerate(spans):
        content = ids[low:high], weights[low:high], mentioned_counts[row], link_entries[start:stop]
        if (digest := fingerprint(content, names[low:high])) != page.graph_digests[row]:
            yield _Graph(page.ids[row], digest, *content)
