// A document's enriched concept graph, heaviest concepts first.
// If empty: This note has no enriched graph yet, or no concept. In a terminal, run `medgraph db open ID` for it, or `medgraph db open --all`.
// $document: the document's id
// $dataset = "": its dataset, where several have that id
// $limit = 15: how many concepts
MATCH (d:Document {id: $document}) USING INDEX SEEK d:Document(id) WHERE $dataset IN ['', d.dataset]
WITH collect(d) AS found WHERE size(found) = 1 UNWIND found AS d
MATCH (d)-[:CONTAINS]->(n:GraphNode)
WITH n ORDER BY n.weight DESC, n.name LIMIT toInteger($limit)
WITH collect(n) AS shown
UNWIND shown AS concept
OPTIONAL MATCH (concept)-[link:LINK]->(parent) WHERE parent IN shown
RETURN concept, link, parent
