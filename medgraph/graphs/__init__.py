"""The first paper's mathematics: concept weights, enriched graphs and their kernel. Free of Neo4j."""
