// A case's id is unique within its dataset and the column that pools it.
CREATE CONSTRAINT medgraph_case IF NOT EXISTS FOR (c:Case) REQUIRE (c.dataset, c.pool, c.id) IS UNIQUE
