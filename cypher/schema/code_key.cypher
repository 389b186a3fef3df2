// An id is unique within its code set.
CREATE CONSTRAINT medgraph_code IF NOT EXISTS FOR (c:Code) REQUIRE (c.code_set, c.id) IS UNIQUE
