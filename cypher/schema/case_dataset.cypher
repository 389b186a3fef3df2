// Finds a dataset's cases.
CREATE INDEX medgraph_case_dataset IF NOT EXISTS FOR (c:Case) ON (c.dataset)
