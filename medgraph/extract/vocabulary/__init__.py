"""An ontology's terms, compiled for matching, with the curators' edits laid over them."""
