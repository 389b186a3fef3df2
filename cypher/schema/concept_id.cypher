// A concept's id is unique and indexed.
CREATE CONSTRAINT medgraph_concept IF NOT EXISTS FOR (c:Concept) REQUIRE c.id IS UNIQUE
