"""Outside files to records: a reader for each ontology format, and the readers of documents and tables."""
