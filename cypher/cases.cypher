// A pooled dataset's cases, with their notes and labels: a curator's for the case, or else all those of its notes.
// If empty: This dataset is not pooled into cases. Ingest it with --pool first.
// $dataset: the dataset's name
// $limit = 25: how many cases
MATCH (c:Case {dataset: $dataset})<-[:PART_OF]-(d:Document)
WITH c, d ORDER BY d.position
WITH c, collect(d) AS notes, min(d.position) AS first ORDER BY first LIMIT toInteger($limit)
WITH c, notes, first, COLLECT {
  UNWIND CASE WHEN EXISTS { (c)-[:HAS_LABEL]->() } THEN [c] ELSE notes END AS holder
  MATCH (holder)-[link:HAS_LABEL]->(label) WHERE NOT coalesce(link.retired, false)
  RETURN DISTINCT label.name AS name ORDER BY name
} AS names
RETURN c.id AS case, [d IN notes | d.id] AS notes, CASE WHEN names <> [] THEN [name IN names WHERE name <> ''] END AS labels
ORDER BY first
