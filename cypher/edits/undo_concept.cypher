// Its synonyms, links, mentions and graph nodes go with it.
// $edits: each with concept
UNWIND $edits AS edit
MATCH (c:Concept {id: edit.concept}) USING INDEX SEEK c:Concept(id) WHERE c.source IS NULL
CALL (c) { MATCH (c)<-[:MENTIONS]-(d:Document) REMOVE d.mentions, d.graph }
CALL (c) { MATCH (c)<-[:OF]-(n:Synonym|BlockedTerm|GraphNode) DETACH DELETE n }
DETACH DELETE c
