// A document's enriched concept graph, heaviest concepts first.
// $document: the document's id
// $dataset = "": its dataset, where several have that id
// $limit = 15: how many concepts
MATCH (d:Document {id: $document})-[:CONTAINS]->(n:GraphNode) USING INDEX SEEK d:Document(id)
WHERE $dataset IN ['', d.dataset]
WITH n ORDER BY n.weight DESC, n.name LIMIT $limit
WITH collect(n) AS shown
UNWIND shown AS concept
OPTIONAL MATCH (concept)-[link:LINK]->(parent) WHERE parent IN shown
RETURN concept, link, parent
