// Blocks the loaded terms of a concept and of everything under it.
// $edits: each with concept and stamp
UNWIND $edits AS edit
MATCH (c:Concept {id: edit.concept}) USING INDEX SEEK c:Concept(id)
MERGE (b:BlockedTerm)-[:OF]->(c) SET b += edit.stamp
