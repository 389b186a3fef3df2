// The stored documents, with their labels: an empty list where none applies, and null where a document is unlabelled.
// If empty: This dataset has no notes. Ingest its file again.
// $dataset = "": only this dataset
// $limit = 25: how many documents
MATCH (d:Document) WHERE $dataset IN ['', d.dataset]
WITH d ORDER BY d.dataset, d.position LIMIT toInteger($limit)
WITH d, [(d)-[link:HAS_LABEL]->(label) WHERE NOT coalesce(link.retired, false) | label.name] AS names
RETURN d.id AS document, CASE WHEN names <> [] THEN [name IN names WHERE name <> ''] END AS labels, d.dataset AS dataset
