// Links documents to the concepts that they mention, and records their sentences and a digest of it all.
// $dataset: the dataset's name
// $counts: the different sets of properties that the links have
// $rows: a document's id, its new properties, and each concept's id with its place in $counts
UNWIND $rows AS row
MATCH (d:Document {dataset: $dataset, id: row[0]}) USING INDEX SEEK d:Document(dataset, id)
SET d += row[1]
WITH d, row UNWIND row[2] AS mention
MATCH (c:Concept {id: mention[0]}) USING INDEX SEEK c:Concept(id)
CREATE (d)-[link:MENTIONS]->(c) SET link = $counts[mention[1]]
