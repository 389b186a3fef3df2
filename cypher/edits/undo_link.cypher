// Undoes a curator's link.
// $edits: each with child and parent
UNWIND $edits AS edit
MATCH (:Concept {id: edit.child})-[link:IS_A]->(:Concept {id: edit.parent}) WHERE link.source IS NULL
DELETE link
