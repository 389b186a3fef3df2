// MERGE needs a key to find a graph node again.
CREATE CONSTRAINT IF NOT EXISTS FOR (n:GraphNode) REQUIRE n.key IS UNIQUE
