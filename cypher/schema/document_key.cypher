// An id is unique within its dataset.
CREATE CONSTRAINT medgraph_document IF NOT EXISTS FOR (d:Document) REQUIRE (d.dataset, d.id) IS UNIQUE
