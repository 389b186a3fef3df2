// Adds a curator's synonym.
// $edits: each with text, concept and stamp
UNWIND $edits AS edit
MATCH (c:Concept {id: edit.concept}) USING INDEX SEEK c:Concept(id)
CALL (c, edit) { MATCH (old:Synonym {text: edit.text})-[:OF]->(c) WHERE old.source IS NULL DETACH DELETE old }
CREATE (s:Synonym {text: edit.text})-[:OF]->(c) SET s += edit.stamp
