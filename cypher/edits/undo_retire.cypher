// A link that no source has goes altogether.
// $edits: each with child and parent
UNWIND $edits AS edit
MATCH (child:Concept {id: edit.child})-[link:IS_A {retired: true}]->(parent:Concept {id: edit.parent})
USING INDEX SEEK child:Concept(id) USING INDEX SEEK parent:Concept(id)
SET link = {source: link.source}
WITH link WHERE link.source IS NULL
DELETE link
