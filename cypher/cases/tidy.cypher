// Counts each case's notes. One that has lost some loses its prediction, and an empty one stays only for a curator's label.
// $dataset: the dataset's name
MATCH (dataset:Dataset {name: $dataset}) SET dataset.pooled = dataset.pool
WITH dataset MATCH (c:Case {dataset: $dataset}) WHERE c.pool IS NOT NULL
CALL (dataset, c) { MATCH (c)<-[link:PART_OF]-() WHERE c.pool <> coalesce(dataset.pool, '') DELETE link }
WITH c, COUNT { (c)<-[:PART_OF]-(:Document) } AS notes
CALL (c, notes) { MATCH (c)-[answer:PREDICTED]->() WHERE c.notes <> notes DELETE answer }
SET c.notes = notes
WITH c WHERE notes = 0 AND NOT EXISTS { (c)-[:HAS_LABEL]->() }
DETACH DELETE c
