// A link that no source has goes altogether.
// $edits: each with child and parent
UNWIND $edits AS edit
MATCH (:Concept {id: edit.child})-[link:IS_A {retired: true}]->(:Concept {id: edit.parent})
SET link = {source: link.source}
WITH link WHERE link.source IS NULL
DELETE link
