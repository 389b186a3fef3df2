"""Neo4j as the source of truth. Each function runs queries from `cypher/`."""
