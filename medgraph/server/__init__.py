"""A Neo4j Community server that medgraph downloads and runs for its user."""
