// Replaces a dataset's reference texts and learned prototypes.
// $dataset: the dataset's name, or "" after training from references alone
// $references: each with label, text, and concepts as id and count
// $prototypes: each with label, origin, coefficients, d0, and concepts as id and weight
CALL () { MATCH (old:Prototype|Reference {dataset: $dataset}) DETACH DELETE old }
CALL () {
  UNWIND $references AS row
  MERGE (label:Label {dataset: $dataset, name: row.label})
  CREATE (reference:Reference {dataset: $dataset, label: row.label, text: row.text})-[:FOR]->(label)
  WITH reference, row UNWIND row.concepts AS entry
  MATCH (c:Concept {id: entry[0]}) USING INDEX SEEK c:Concept(id)
  CREATE (reference)-[:HAS_CONCEPT {count: entry[1]}]->(c)
}
UNWIND $prototypes AS row
MERGE (label:Label {dataset: $dataset, name: row.label})
CREATE (prototype:Prototype {dataset: $dataset, label: row.label, origin: row.origin, coefficients: row.coefficients, d0: row.d0})-[:FOR]->(label)
WITH prototype, row UNWIND row.concepts AS entry
MATCH (c:Concept {id: entry[0]}) USING INDEX SEEK c:Concept(id)
CREATE (prototype)-[:HAS_CONCEPT {weight: entry[1]}]->(c)
