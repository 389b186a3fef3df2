"""A document with its mentions and its graph, for Jupyter and for other graph libraries."""

from dataclasses import dataclass, field
from itertools import compress
from typing import TYPE_CHECKING, Any

from medgraph._util.files import StrPath
from medgraph._util.outputs import GRAPHML, open_output
from medgraph.errors import InputError
from medgraph.extract.mentions import Mention
from medgraph.extract.vocabulary.vocabulary import Vocabulary

if TYPE_CHECKING:
    import networkx as nx
    import py2neo


@dataclass(frozen=True)
class DocumentView:
    """A document's text, mentions and enriched graph. It displays in Jupyter.

    Attributes
    ----------
    id : str
        The document's id.
    text : str
        Its text.
    labels : list of str
        Its labels.
    mentions : list of dict
        Its mentions, as `Extractor.extract` gives them.
    nodes : list of dict
        Each with `concept`, `name`, `weight` and `mentioned`, the heaviest first.
    links : list of dict
        Each with `child`, `parent` and `weight`.
    filler : set of str
        The ids of the nodes that say nothing, such as Patients. The drawing leaves them out.
    """

    id: str
    text: str = field(repr=False)
    labels: list[str]
    mentions: list[Mention] = field(repr=False)
    nodes: list[dict[str, Any]] = field(repr=False)
    links: list[dict[str, Any]] = field(repr=False)
    filler: set[str] = field(default_factory=set, repr=False)

    def to_networkx(self) -> "nx.DiGraph":
        """Convert the graph for NetworkX.

        Returns
        -------
        networkx.DiGraph
            Nodes are concept ids, and edges run from child to parent.
        """
        import networkx as nx

        graph = nx.DiGraph(document=self.id)
        graph.add_nodes_from(
            (node["concept"], {key: node[key] for key in ("name", "weight", "mentioned")})
            for node in self.nodes
        )
        graph.add_weighted_edges_from((link["child"], link["parent"], link["weight"]) for link in self.links)
        return graph

    def write_graphml(self, path: StrPath) -> None:
        """Write the graph as GraphML, which Gephi and Cytoscape read.

        Parameters
        ----------
        path : str or path
            The file to write.
        """
        import networkx as nx

        with open_output(path, GRAPHML) as stream:
            nx.write_graphml(self.to_networkx(), stream)

    def to_py2neo(self) -> "py2neo.Subgraph":
        """Convert the graph for py2neo, which the `py2neo` extra installs.

        Returns
        -------
        py2neo.Subgraph
            Unbound nodes and links with the stored graph's labels and properties, ready for `Graph.create`.
        """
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


def filler_among(nodes: list[dict[str, Any]], vocabulary: Vocabulary) -> set[str]:
    ids = [node["concept"] for node in nodes]
    return set(compress(ids, vocabulary.is_filler(vocabulary.numbers(ids))))
