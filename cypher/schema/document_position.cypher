// Pages through a dataset in the order of its file.
CREATE INDEX medgraph_position IF NOT EXISTS FOR (d:Document) ON (d.dataset, d.position)
