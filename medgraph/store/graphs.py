"""Each document's enriched graph, as nodes and links of its own."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from medgraph.arrays import fingerprint, positions_in
from medgraph.extract.extractor import in_batches
from medgraph.extract.vocabulary import Vocabulary
from medgraph.graphs.enrichment import SIMILARITY, GraphSpace
from medgraph.graphs.matrices import WIDTH, Columns, Matrix, entry_rows, tally
from medgraph.graphs.srw import srw_of_frequencies
from medgraph.labelling import label_key
from medgraph.ontology.hierarchy import pair
from medgraph.store.connection import Database
from medgraph.store.mentions import StoredCounts

_NODES_AT_ONCE = 10_000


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
    links = database.run("similarity", dataset=dataset, similarity=SIMILARITY)
    children, parents = (
        concepts.positions(vocabulary.numbers([link[end] for link in links])) for end in ("child", "parent")
    )
    inside = (children >= 0) & (parents >= 0)
    similarity = np.array([link["similarity"] for link in links])
    return GraphSpace.build(concepts, weights, (children[inside], parents[inside]), similarity[inside])


def write_graphs(
    database: Database, dataset: str, page: StoredCounts, space: GraphSpace, vocabulary: Vocabulary
) -> int:
    """Rewrites the graphs that differ from the stored ones, each in one transaction, and counts them."""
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
    first_added = nodes.indptr[:-1] + np.bincount(node_rows, mentioned, len(page.ids)).astype(np.intp)
    concepts, weights = space.concepts.keys[nodes.indices[order]], nodes.data[order]
    link_entries = list(zip(child.tolist(), parent.tolist(), links.data.tolist(), strict=True))
    ids, names = vocabulary.ids(concepts), vocabulary.names(concepts)

    stale = []
    for row, ((low, high), (start, stop)) in enumerate(
        zip(pairwise(nodes.indptr), pairwise(links.indptr), strict=True)
    ):
        content = (
            ids[low:high],
            names[low:high],
            weights[low:high],
            int(first_added[row] - low),
            link_entries[start:stop],
        )
        if (digest := fingerprint(content)) != page.graph_digests[row]:
            stale.append((page.ids[row], digest, content))
    for batch in in_batches(stale, lambda graph: len(graph[2][0]), _NODES_AT_ONCE):
        numbers: dict[str, int] = {}
        rows = []
        for document, digest, (own, _, own_weights, split, own_links) in batch:
            entries = list(
                zip(
                    [numbers.setdefault(concept, len(numbers)) for concept in own],
                    own_weights.tolist(),
                    strict=True,
                )
            )
            rows.append((document, digest, entries[:split], entries[split:], own_links))
        database.together(
            [
                ("dataset/delete_graphs", {"dataset": dataset, "ids": [row[0] for row in rows]}),
                ("dataset/write_graphs", {"dataset": dataset, "concepts": list(numbers), "rows": rows}),
            ]
        )
    return len(stale)
