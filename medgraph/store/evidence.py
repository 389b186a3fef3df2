"""Each document's evidence graph, as nodes of its own for Neo4j Browser to draw."""

from collections.abc import Iterable
from typing import Any

from medgraph._util.arrays import batched, fingerprint
from medgraph.graphs.evidence import EvidenceGraph, Explanation, Node, evidence_graph, signed
from medgraph.store.connection import Database

_DOCUMENTS_AT_ONCE = 100
_LONGEST_WORD = 13
_NODE_LABELS = {
    "label": "Given",
    "runner_up": "RunnerUp",
    "concept": "Finding",
    "word": "Word",
    "ancestor": "Ancestor",
    "rest": "Rest",
}
# The Browser's style can size a node only by its labels. Each goes with the least weight that earns it.
_SIZES = {"Strong": 0.6, "Medium": 0.25, "Weak": 0.0}


def write_evidence(
    database: Database,
    dataset: str,
    model: str,
    file: str | None,
    explanations: Iterable[tuple[str, Explanation]],
) -> None:
    """Replaces the evidence of these documents. `model` says for people what made it, and `file` is its copy."""
    rows = (_row(document, why) for document, why in explanations)
    for some in batched(rows, _DOCUMENTS_AT_ONCE):
        database.run("evidence/write", dataset=dataset, model=model, file=file, rows=some)


def text_digest(text: str) -> str:
    return fingerprint(str(text))


def _row(document: str, why: Explanation) -> dict[str, Any]:
    graph = evidence_graph(why)
    nodes = [_node(node) for node in graph.nodes]
    if nodes and why.sentence:
        nodes[0]["properties"]["sentence"] = why.sentence
    return {"id": document, "digest": text_digest(why.text), "nodes": nodes, "links": _links(graph)}


def _node(node: Node) -> dict[str, Any]:
    labels, caption = [_NODE_LABELS[node.kind]], node.name
    properties = {"name": node.name, "rank": node.rank, **node.facts}
    if "probability" in node.facts:
        caption = f"{100 * node.facts['probability']:.0f}% {caption}"
    if node.assertion:
        size = next(name for name, least in _SIZES.items() if node.weight >= least)
        labels += [node.assertion.capitalize(), size]
        properties["assertion"] = node.assertion
        if node.kind == "word":
            caption = f"“{caption}”"
        if node.assertion != "affirmed":
            caption = f"{node.assertion}: {caption}"
    return {"labels": labels, "properties": properties | {"caption": _breakable(caption)}}


def _breakable(caption: str) -> str:
    """The Browser wraps a caption only at spaces, and cuts off a word that does not fit."""
    return " ".join(_hyphenated(word) if len(word) > _LONGEST_WORD else word for word in caption.split())


def _hyphenated(word: str) -> str:
    """The parts of a medical compound mostly meet after an o."""
    if "-" in word:
        return word.replace("-", "- ")
    joints = [at + 1 for at in range(3, len(word) - 4) if word[at] == "o"]
    joint = min(joints, key=lambda at: abs(at - len(word) / 2), default=len(word) // 2)
    return f"{word[:joint]}- {word[joint:]}"


def _links(graph: EvidenceGraph) -> list[dict[str, Any]]:
    """A whole is-a path is one link, or the captions would be too small to read."""
    paths, shares = {}, []
    for share in graph.shares:
        if steps := max(len(share.path) - 1, 0):
            ends = (share.finding, share.through) if share.upward else (share.through, share.finding)
            caption = "is a" if steps == 1 else f"is a ({steps})"
            paths[ends] = _link(*ends, "KIND_OF", caption=caption, path=share.path)
        kind = "SUPPORTS" if share.value >= 0 else "OPPOSES"
        facts = {"share": share.value, "finding": graph.nodes[share.finding].name, "path": share.path}
        shares.append(_link(share.through, share.label, kind, caption=signed(share.value), **facts))
    return [*paths.values(), *shares]


def _link(start: int, end: int, kind: str, **properties: Any) -> dict[str, Any]:
    return {"from": start, "to": end, "type": kind, "properties": properties}
