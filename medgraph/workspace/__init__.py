"""The API over Neo4j. The command line holds no logic that this lacks."""

from medgraph.workspace.workspace import Workspace

__all__ = ["Workspace"]
