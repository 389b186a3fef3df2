// What two documents' graphs share, by the product of the two weights.
// $document: one document's id
// $other: the other's
// $dataset = "": their dataset, where several have these ids
MATCH (d:Document {id: $document})-[:CONTAINS]->(here:GraphNode)-[:OF]->(concept:Concept) USING INDEX SEEK d:Document(id)
WHERE $dataset IN ['', d.dataset]
WITH collect([concept, here]) AS first
MATCH (e:Document {id: $other})-[:CONTAINS]->(there:GraphNode)-[:OF]->(concept:Concept) USING INDEX SEEK e:Document(id)
WHERE $dataset IN ['', e.dataset]
UNWIND [entry IN first WHERE entry[0] = concept | entry[1]] AS here
RETURN concept.id AS id, concept.name AS name, round(here.weight, 2) AS weight, round(there.weight, 2) AS other_weight,
       here:Mentioned AND there:Mentioned AS mentioned_in_both
ORDER BY weight * other_weight DESC, name
