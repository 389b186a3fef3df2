// Undoes a curator's link.
// $edits: each with child and parent
UNWIND $edits AS edit
MATCH (child:Concept {id: edit.child})-[link:IS_A]->(parent:Concept {id: edit.parent})
USING INDEX SEEK child:Concept(id) USING INDEX SEEK parent:Concept(id)
WHERE link.source IS NULL
DELETE link
