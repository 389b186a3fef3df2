"""Where an evidence graph's boxes go: findings on the left, their ancestors in the middle, labels on the right.

Across, places are shares of the width, so the drawing fits any screen and its text keeps its size.
"""

import textwrap
from itertools import groupby
from statistics import fmean
from typing import Any, NamedTuple

from medgraph.graphs.evidence import EvidenceGraph, Explanation, Node, Share, evidence_graph

_LINE_HEIGHT, _PADDING, _GAP = 15, 8, 6
_LETTERS_IN_A_LINE = 13  # of the narrowest box, on a phone
_THICKEST_LINE = 5

Record = dict[str, Any]


class _Column(NamedTuple):
    left: float
    right: float


_FINDINGS, _ANCESTORS, _LABELS = _Column(0.5, 32), _Column(36, 64), _Column(72, 99.5)


def evidence_layout(why: Explanation) -> Record:
    graph = evidence_graph(why)
    boxes: list[Record] = []
    steps: list[Record] = []
    starts: list[tuple[Share, float, float]] = []  # where each share's line sets out
    top = 1.0
    for own in _rows(graph):
        first, finding = own[0], graph.nodes[own[0].finding]
        details = [finding.assertion] if finding.assertion not in (None, "affirmed") else []
        row = [_box(finding, _FINDINGS, len(details) + 1, details=details, shares=[s.value for s in own])]
        if first.through != first.finding:
            ancestor = Node("ancestor", first.path[-1], 0)
            row.append(
                _box(ancestor, _ANCESTORS, 0, title=(" > " if first.upward else " < ").join(first.path))
            )
        height = max(box["height"] for box in row)
        middle = top + height / 2
        boxes += [box | {"y": middle - box["height"] / 2} for box in row]
        steps.append(
            {"x1": _FINDINGS.right, "x2": _ANCESTORS.left if row[1:] else _ANCESTORS.right, "y": middle}
        )
        starts += [(share, _ANCESTORS.right, middle) for share in own]
        top += height + _GAP

    middles, bottom = {}, 1.0
    for place, node in enumerate(graph.nodes):
        if "probability" in node.facts:
            details = [f"{100 * node.facts['probability']:.0f} %"] + (
                [] if node.kind == "label" else ["not given"]
            )
            box = _box(node, _LABELS, len(details), details=details)
            wished = fmean([y for share, _, y in starts if share.label == place] or [0])
            y = max(bottom, wished - box["height"] / 2)
            boxes.append(box | {"y": y})
            middles[place], bottom = y + box["height"] / 2, y + box["height"] + _GAP

    largest = max((abs(share.value) for share in graph.shares), default=0) or 1
    lines = [
        {
            "x1": x,
            "y1": y,
            "x2": _LABELS.left,
            "y2": middles[share.label],
            "share": share.value,
            "width": round(1 + (_THICKEST_LINE - 1) * abs(share.value) / largest, 1),
        }
        for share, x, y in starts
    ]
    return {"boxes": boxes, "steps": steps, "lines": lines, "height": max(top, bottom)}


def _rows(graph: EvidenceGraph) -> list[list[Share]]:
    """A finding's shares stay in one row while they follow each other and take the same path."""
    return [list(own) for _, own in groupby(graph.shares, lambda share: (share.finding, share.through))]


def _box(node: Node, column: _Column, more_lines: int, **content: Any) -> Record:
    caption = f"“{node.name}”" if node.kind == "word" else node.name
    lines = len(textwrap.wrap(caption, _LETTERS_IN_A_LINE)) + more_lines
    return {
        "caption": caption,
        "title": node.name,
        "style": node.assertion or node.kind,
        "x": column.left,
        "width": column.right - column.left,
        "height": lines * _LINE_HEIGHT + _PADDING,
        "details": [],
        "shares": [],
    } | content
