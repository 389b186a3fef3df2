// Undoes a curator's blocked branch.
// $edits: each with concept
UNWIND $edits AS edit
MATCH (b:BlockedTerm)-[:OF]->(c:Concept {id: edit.concept}) USING INDEX SEEK c:Concept(id)
DETACH DELETE b
