// Merges labels into those that are spelled as the code set spells them.
// $dataset: the dataset's name
// $rows: each with the old and the new name
UNWIND $rows AS row
MATCH (old:Label {dataset: $dataset, name: row.old}) USING INDEX SEEK old:Label(dataset, name)
MERGE (new:Label {dataset: $dataset, name: row.new})
WITH old, new
CALL (old, new) { MATCH (old)<-[link:HAS_LABEL]-(n) CREATE (n)-[moved:HAS_LABEL]->(new) SET moved = properties(link) }
CALL (old, new) { MATCH (old)<-[link:PREDICTED]-(n) CREATE (n)-[moved:PREDICTED]->(new) SET moved = properties(link) }
CALL (old, new) { MATCH (old)<-[:FOR]-(n) CREATE (n)-[:FOR]->(new) SET n.label = new.name }
DETACH DELETE old
