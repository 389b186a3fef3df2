"""Where a graph's boxes and a text's highlights go. The templates do the drawing."""

from typing import Any

import networkx as nx

from medgraph.extract.mentions import Mention
from medgraph.report.document import DocumentView

MOST_NODES = 18
BOX_WIDTH, BOX_HEIGHT = 150, 22
_COLUMN, _ROW = 178, 29
_LONGEST_CAPTION = 24


def layout(view: DocumentView) -> dict[str, Any]:
    """The heaviest concepts in bands, one for each connected part, with parents to the right of their children."""
    graph = view.to_networkx().subgraph(node["concept"] for node in view.nodes[:MOST_NODES])
    rank = {node["concept"]: at for at, node in enumerate(view.nodes)}
    boxes: dict[str, dict[str, Any]] = {}
    top = 0
    for part in sorted(
        nx.weakly_connected_components(graph), key=lambda part: min(map(rank.__getitem__, part))
    ):
        acyclic = nx.condensation(graph.subgraph(part))
        columns = [
            sorted(
                (concept for group in groups for concept in acyclic.nodes[group]["members"]),
                key=rank.__getitem__,
            )
            for groups in reversed(list(nx.topological_generations(acyclic.reverse())))
        ]
        height = max(map(len, columns))
        for column, concepts in enumerate(columns):
            for row, concept in enumerate(concepts):
                name = graph.nodes[concept]["name"]
                caption = name if len(name) <= _LONGEST_CAPTION else name[: _LONGEST_CAPTION - 1] + "…"
                y = (top + row + (height - len(concepts)) / 2) * _ROW
                boxes[concept] = {
                    **graph.nodes[concept],
                    "caption": caption,
                    "x": column * _COLUMN + 1,
                    "y": y + 1,
                }
        top += height
    lines = [
        {
            "x1": boxes[child]["x"] + BOX_WIDTH,
            "y1": boxes[child]["y"] + BOX_HEIGHT / 2,
            "x2": boxes[parent]["x"],
            "y2": boxes[parent]["y"] + BOX_HEIGHT / 2,
        }
        for child, parent in graph.edges
    ]
    width = max((box["x"] for box in boxes.values()), default=0) + BOX_WIDTH + 2
    return {
        "boxes": list(boxes.values()),
        "lines": lines,
        "width": width,
        "height": top * _ROW,
        "box": (BOX_WIDTH, BOX_HEIGHT),
    }


def segments(text: str, mentions: list[Mention]) -> list[tuple[str, Mention | None]]:
    pieces: list[tuple[str, Mention | None]] = []
    end = 0
    for mention in mentions:
        pieces += [(text[end : mention["start"]], None), (mention["text"], mention)]
        end = mention["end"]
    return [*pieces, (text[end:], None)]
