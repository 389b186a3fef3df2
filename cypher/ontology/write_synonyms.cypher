// An added table's terms for concepts that belong to another source.
// $rows: a concept's id and its terms
// $source: the table
UNWIND $rows AS row
MATCH (c:Concept {id: row[0]}) USING INDEX SEEK c:Concept(id)
UNWIND row[1] AS text
CREATE (:Synonym {text: text, source: $source})-[:OF]->(c)
