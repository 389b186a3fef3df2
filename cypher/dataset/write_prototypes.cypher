// Replaces a dataset's reference texts and learned prototypes.
// $dataset: the dataset's name, or "" after training from references alone
// $references: label, text, and each concept's id and count
// $prototypes: label, origin, coefficients, d0, and each concept's id and weight
CALL () { MATCH (old:Prototype|Reference {dataset: $dataset}) DETACH DELETE old }
CALL () {
  UNWIND $references AS row
  MERGE (label:Label {dataset: $dataset, name: row[0]})
  CREATE (reference:Reference {dataset: $dataset, label: row[0], text: row[1]})-[:FOR]->(label)
  WITH reference, row UNWIND row[2] AS entry
  MATCH (c:Concept {id: entry[0]}) USING INDEX SEEK c:Concept(id)
  CREATE (reference)-[:HAS_CONCEPT {count: entry[1]}]->(c)
}
UNWIND $prototypes AS row
MERGE (label:Label {dataset: $dataset, name: row[0]})
CREATE (prototype:Prototype {dataset: $dataset, label: row[0], origin: row[1], coefficients: row[2], d0: row[3]})-[:FOR]->(label)
WITH prototype, row UNWIND row[4] AS entry
MATCH (c:Concept {id: entry[0]}) USING INDEX SEEK c:Concept(id)
CREATE (prototype)-[:HAS_CONCEPT {weight: entry[1]}]->(c)
