// Creates a code set's hierarchy.
// $code_set: the set's key
// $rows: child and parent ids
UNWIND $rows AS row
MATCH (child:Code {code_set: $code_set, id: row[0]}), (parent:Code {code_set: $code_set, id: row[1]})
USING INDEX SEEK child:Code(code_set, id) USING INDEX SEEK parent:Code(code_set, id)
CREATE (child)-[:UNDER]->(parent)
