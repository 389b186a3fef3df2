"""Where an enriched graph's boxes go. The templates do the drawing."""

from collections.abc import Iterable, Sequence
from typing import Any

import networkx as nx

MOST_NODES = 18
BOX_WIDTH, BOX_HEIGHT = 164, 22
_COLUMN, _ROW = 190, 29
_LONGEST_CAPTION = 24

Record = dict[str, Any]


def layout(nodes: Sequence[Record], links: Iterable[Record]) -> Record:
    """The first nodes in bands, one for each connected part, with parents to the right of their children."""
    shown = {node["concept"]: node for node in nodes[:MOST_NODES]}
    graph = nx.DiGraph()
    graph.add_nodes_from(shown)
    graph.add_edges_from(
        (link["child"], link["parent"])
        for link in links
        if link["child"] in shown and link["parent"] in shown
    )
    boxes: dict[str, Record] = {}
    top = 0
    for part in nx.weakly_connected_components(graph):
        columns = _columns(graph.subgraph(part), list(shown))
        height = max(map(len, columns))
        for column, concepts in enumerate(columns):
            for row, concept in enumerate(concepts):
                y = (top + row + (height - len(concepts)) / 2) * _ROW
                caption = _caption(shown[concept]["name"])
                boxes[concept] = {**shown[concept], "caption": caption, "x": column * _COLUMN + 1, "y": y + 1}
        top += height
    return {
        "boxes": list(boxes.values()),
        "lines": [_line(boxes[child], boxes[parent]) for child, parent in graph.edges],
        "width": max((box["x"] for box in boxes.values()), default=0) + BOX_WIDTH + 2,
        "height": top * _ROW,
        "box": (BOX_WIDTH, BOX_HEIGHT),
    }


def _columns(part: nx.DiGraph, order: list[str]) -> list[list[str]]:
    """Concepts by generation, children first. Those of a cycle share a column."""
    acyclic = nx.condensation(part)
    columns = []
    for groups in nx.topological_generations(acyclic.reverse()):
        members = [concept for group in groups for concept in acyclic.nodes[group]["members"]]
        columns.append(sorted(members, key=order.index))
    return columns[::-1]


def _caption(name: str) -> str:
    return name if len(name) <= _LONGEST_CAPTION else name[: _LONGEST_CAPTION - 1] + "…"


def _line(child: Record, parent: Record) -> Record:
    middle = BOX_HEIGHT / 2
    return {
        "x1": child["x"] + BOX_WIDTH,
        "y1": child["y"] + middle,
        "x2": parent["x"],
        "y2": parent["y"] + middle,
    }
