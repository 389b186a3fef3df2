// A dataset's labels, the commonest first.
// If empty: This dataset has no labels. Ingest a file with a `label` column, or run `medgraph curate label`.
// $dataset: the dataset's name
// $limit = 100: how many labels
MATCH (label:Label {dataset: $dataset}) WHERE label.name <> ''
RETURN label.name AS label, label.title AS title,
       COUNT { (label)<-[link:HAS_LABEL]-(:Document) WHERE NOT coalesce(link.retired, false) } AS notes
ORDER BY notes DESC, label LIMIT toInteger($limit)
