// Finds a document by its id alone.
CREATE INDEX medgraph_document_id IF NOT EXISTS FOR (d:Document) ON (d.id)
