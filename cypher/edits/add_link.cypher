// Adds a curator's link.
// $edits: each with child, parent and stamp
UNWIND $edits AS edit
MATCH (child:Concept {id: edit.child}), (parent:Concept {id: edit.parent})
USING INDEX SEEK child:Concept(id) USING INDEX SEEK parent:Concept(id)
CALL (child, parent) { MATCH (child)-[old:IS_A]->(parent) WHERE old.source IS NULL DELETE old }
CALL (child, parent) { MATCH (child)-[old:IS_A]->(parent) SET old = {source: old.source} }
CREATE (child)-[link:IS_A]->(parent) SET link += edit.stamp
