// Adds a curator's retirement of a link.
// $edits: each with child, parent and stamp
UNWIND $edits AS edit
MATCH (child:Concept {id: edit.child}), (parent:Concept {id: edit.parent})
USING INDEX SEEK child:Concept(id) USING INDEX SEEK parent:Concept(id)
MERGE (child)-[link:IS_A]->(parent)
SET link += edit.stamp, link.retired = true
