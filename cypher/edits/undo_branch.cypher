// Undoes a curator's blocked branch.
// $edits: each with concept
UNWIND $edits AS edit
MATCH (b:BlockedTerm)-[:OF]->(:Concept {id: edit.concept})
DETACH DELETE b
