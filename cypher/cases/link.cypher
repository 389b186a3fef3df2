// Puts notes into their cases. A case that gains a note or a changed text loses its prediction.
// $dataset: the dataset's name
// $pool: the column
// $rows: a note's id and its case's
UNWIND $rows AS row
MATCH (d:Document {dataset: $dataset, id: row[0]}) USING INDEX SEEK d:Document(dataset, id)
MERGE (c:Case {dataset: $dataset, pool: $pool, id: row[1]})
SET d.pooled = $pool + ' ' + coalesce(d.digest, '')
WITH d, c WHERE NOT EXISTS { (d)-[link:PART_OF]->(c) WHERE link.note = coalesce(d.note, '') }
CALL (d) { MATCH (d)-[link:PART_OF]->(old:Case) OPTIONAL MATCH (old)-[answer:PREDICTED]->() DELETE link, answer }
CALL (c) { MATCH (c)-[answer:PREDICTED]->() DELETE answer }
CREATE (d)-[:PART_OF {note: coalesce(d.note, '')}]->(c)
