// A dataset's name is unique.
CREATE CONSTRAINT medgraph_dataset IF NOT EXISTS FOR (d:Dataset) REQUIRE d.name IS UNIQUE
