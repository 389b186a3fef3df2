// Adds a curator's concept.
// $edits: each with concept, name, terms, types and stamp (who, when and why)
UNWIND $edits AS edit
MERGE (c:Concept {id: edit.concept})
WITH c, edit WHERE c.source IS NULL OR c.vanished
SET c += edit.stamp, c += {name: edit.name, terms: edit.terms, types: edit.types, source: null, vanished: null}
