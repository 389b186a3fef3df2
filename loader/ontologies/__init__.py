"""One reader for each ontology format. `formats` chooses among them."""
