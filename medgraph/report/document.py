"""A document with its mentions and its graph, for Jupyter and for other graph libraries."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

from medgraph._util.files import StrPath, atomic_write
from medgraph.errors import InputError
from medgraph.extract.mentions import Mention

if TYPE_CHECKING:
    import networkx as nx
    import py2neo

    from medgraph.classify.explanation import Explanation


@dataclass(frozen=True)
class DocumentView:
    id: str
    text: str = field(repr=False)
    labels: list[str]
    mentions: list[Mention] = field(repr=False)
    nodes: list[dict[str, Any]] = field(repr=False)  # concept, name, weight, mentioned; heaviest first
    links: list[dict[str, Any]] = field(repr=False)  # child, parent, weight

    @classmethod
    def of_explanation(cls, explanation: "Explanation", name: str = "") -> Self:
        """The graph of the reasons: each concept with its path, weighed by its lead for the label."""
        nodes: dict[str, dict[str, Any]] = {}
        links = {}
        mentioned = {mention["concept"] for mention in explanation.mentions}
        for evidence in explanation.evidence:
            lead = abs(evidence.lead)
            for step in evidence.path:
                node = {
                    "concept": step["id"],
                    "name": step["name"],
                    "weight": 0.0,
                    "mentioned": step["id"] in mentioned,
                }
                nodes.setdefault(step["id"], node)["weight"] += lead
            for child, parent in pairwise(evidence.path if evidence.upward else evidence.path[::-1]):
                links[child["id"], parent["id"]] = {
                    "child": child["id"],
                    "parent": parent["id"],
                    "weight": lead,
                }
        heaviest = sorted(nodes.values(), key=lambda node: -node["weight"])
        return cls(name, explanation.text, [], explanation.mentions, heaviest, list(links.values()))

    def to_networkx(self) -> "nx.DiGraph":
        """Nodes are concept ids, and edges run from child to parent."""
        import networkx as nx

        graph = nx.DiGraph(document=self.id)
        graph.add_nodes_from(
            (node["concept"], {key: node[key] for key in ("name", "weight", "mentioned")})
            for node in self.nodes
        )
        graph.add_weighted_edges_from((link["child"], link["parent"], link["weight"]) for link in self.links)
        return graph

    def write_graphml(self, path: StrPath) -> None:
        import networkx as nx

        with atomic_write(path) as stream:
            nx.write_graphml(self.to_networkx(), stream)

    def to_py2neo(self) -> "py2neo.Subgraph":
        """Unbound nodes and links with the stored graph's labels and properties, ready for `Graph.create`."""
        try:
            from py2neo import Node, Relationship, Subgraph
        except ImportError:
            raise InputError(
                'This needs the `py2neo` extra. In a clone of medgraph: pip install ".[py2neo]"'
            ) from None
        nodes = {
            node["concept"]: Node(
                "GraphNode",
                "Mentioned" if node["mentioned"] else "Added",
                concept=node["concept"],
                name=node["name"],
                weight=node["weight"],
            )
            for node in self.nodes
        }
        links = [
            Relationship(nodes[link["child"]], "LINK", nodes[link["parent"]], weight=link["weight"])
            for link in self.links
        ]
        return Subgraph(nodes.values(), links)

    def _repr_html_(self) -> str:
        from medgraph.report.html import fragment

        return fragment("document", self)
