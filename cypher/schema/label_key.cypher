// A label belongs to one dataset.
CREATE CONSTRAINT medgraph_label IF NOT EXISTS FOR (l:Label) REQUIRE (l.dataset, l.name) IS UNIQUE
