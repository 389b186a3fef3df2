// What two documents' graphs share, by the product of the two weights.
// If empty: The two graphs share no concept, or one is not written yet. In a terminal, run `medgraph db open ID` for it, or `medgraph db open --all`.
// $document: one document's id
// $other: the other's
// $dataset = "": their dataset, where several have these ids
MATCH (d:Document {id: $document}) USING INDEX SEEK d:Document(id) WHERE $dataset IN ['', d.dataset]
MATCH (e:Document {id: $other}) USING INDEX SEEK e:Document(id) WHERE $dataset IN ['', e.dataset]
WITH collect([d, e]) AS pairs WHERE size(pairs) = 1
WITH pairs[0][0] AS d, pairs[0][1] AS e
MATCH (d)-[:CONTAINS]->(here:GraphNode)-[:OF]->(concept:Concept)
WITH e, collect([concept, here]) AS first
MATCH (e)-[:CONTAINS]->(there:GraphNode)-[:OF]->(concept:Concept)
UNWIND [entry IN first WHERE entry[0] = concept | entry[1]] AS here
RETURN concept.id AS id, concept.name AS name, round(here.weight, 2) AS weight, round(there.weight, 2) AS other_weight,
       here:Mentioned AND there:Mentioned AS mentioned_in_both
ORDER BY weight * other_weight DESC, name
