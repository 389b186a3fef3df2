// Links documents to the concepts that they mention, and records a digest of those links.
// $dataset: the dataset's name
// $rows: a document's id, its mentions' digest, and each concept's id with count, negated, family, uncertain and opening
UNWIND $rows AS row
MATCH (d:Document {dataset: $dataset, id: row[0]}) USING INDEX SEEK d:Document(dataset, id)
SET d.mentions = row[1]
WITH d, row UNWIND row[2] AS mention
MATCH (c:Concept {id: mention[0]}) USING INDEX SEEK c:Concept(id)
CREATE (d)-[:MENTIONS {count: mention[1], negated: mention[2], family: mention[3], uncertain: mention[4], opening: mention[5]}]->(c)
