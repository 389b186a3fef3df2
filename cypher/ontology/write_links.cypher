// Creates a source's is-a links, once its old ones are deleted.
// $rows: child and parent ids
// $source: where they come from
UNWIND $rows AS row
MATCH (child:Concept {id: row[0]}), (parent:Concept {id: row[1]})
USING INDEX SEEK child:Concept(id) USING INDEX SEEK parent:Concept(id)
CREATE (child)-[:IS_A {source: $source}]->(parent)
