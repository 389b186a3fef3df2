"""Where a graph's boxes and a text's highlights go. The templates do the drawing."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, Protocol

import networkx as nx

from medgraph._util.case_text import CaseText
from medgraph.extract.flags import FLAGS
from medgraph.extract.mentions import Mention

MOST_NODES = 18
BOX_WIDTH, BOX_HEIGHT = 150, 22
_COLUMN, _ROW = 178, 29
_LONGEST_CAPTION = 24

Record = dict[str, Any]


class Reason(Protocol):
    """What a drawing needs of a piece of evidence."""

    path: list[dict[str, str]]
    upward: bool
    lead: float


def graph_of_reasons(reasons: Iterable[Reason], mentions: list[Mention]) -> tuple[list[Record], list[Record]]:
    """Nodes and links: each concept with its path, weighed by its lead for the label."""
    nodes: dict[str, Record] = {}
    links: dict[tuple[str, str], Record] = {}
    mentioned = {mention["concept"] for mention in mentions}
    for reason in reasons:
        for step in reason.path:
            concept = step["id"]
            node = {
                "concept": concept,
                "name": step["name"],
                "weight": 0.0,
                "mentioned": concept in mentioned,
            }
            nodes.setdefault(concept, node)["weight"] += abs(reason.lead)
        upward = reason.path if reason.upward else reason.path[::-1]
        for child, parent in pairwise(step["id"] for step in upward):
            links[child, parent] = {"child": child, "parent": parent}
    return sorted(nodes.values(), key=lambda node: -node["weight"]), list(links.values())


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


def notes_of(text: str, mentions: Sequence[Any]) -> list[tuple[str | None, str, Sequence[Any]]]:
    """A case's notes, each with its id and its own mentions. Any other text is one note without an id."""
    if not isinstance(text, CaseText):
        return [(None, text, mentions)]
    own: dict[str, list[Any]] = {note: [] for note in text.ids}
    for mention in mentions:
        note, (start, end) = text.locate(mention["start"], mention["end"])
        own[note].append(mention | {"start": start, "end": end})
    return list(zip(own, text.notes, own.values(), strict=True))


def segments(text: str, mentions: list[Mention]) -> list[tuple[str, Mention | None]]:
    """The whole text in pieces, each with its mention or None. A mention inside another is not marked."""
    pieces: list[tuple[str, Mention | None]] = []
    end = 0
    for mention in sorted(mentions, key=lambda mention: (mention["start"], -mention["end"])):
        if mention["start"] >= end:
            pieces += [
                (text[end : mention["start"]], None),
                (text[mention["start"] : mention["end"]], mention),
            ]
            end = mention["end"]
    return [*pieces, (text[end:], None)]


def flags_of(mention: Mention) -> list[str]:
    return [flag.name for flag in FLAGS if mention.get(flag.name)]
