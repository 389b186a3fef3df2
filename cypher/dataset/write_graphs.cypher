// Writes documents' graphs.
// $dataset: the dataset's name
// $concepts: the ids that the graphs' nodes point into
// $rows: id, digest, mentioned and added nodes as [concept, weight], and links as [child, parent, weight]
CALL () {
  UNWIND $concepts AS id
  OPTIONAL MATCH (c:Concept {id: id}) USING INDEX SEEK c:Concept(id)
  RETURN collect([c, c.name]) AS concepts
}
UNWIND $rows AS row
MATCH (d:Document {dataset: $dataset, id: row[0]}) USING INDEX SEEK d:Document(dataset, id)
SET d.graph = row[1]
WITH d, row[4] AS links,
     [node IN row[2] | concepts[node[0]] + [node[1]]] AS mentioned, [node IN row[3] | concepts[node[0]] + [node[1]]] AS added
CALL (d, mentioned) {
  UNWIND mentioned AS node
  WITH node[0] AS concept, node[1] AS name, node[2] AS weight
  CREATE (d)-[:CONTAINS]->(n:GraphNode:Mentioned {name: name, weight: weight})-[:OF]->(concept)
  RETURN collect(n) AS first
}
CALL (d, added) {
  UNWIND added AS node
  WITH node[0] AS concept, node[1] AS name, node[2] AS weight
  CREATE (d)-[:CONTAINS]->(n:GraphNode:Added {name: name, weight: weight})-[:OF]->(concept)
  RETURN collect(n) AS rest
}
WITH links, first + rest AS nodes
UNWIND links AS link
WITH nodes[link[0]] AS child, nodes[link[1]] AS parent, link[2] AS weight
CREATE (child)-[:LINK {weight: weight, rounded: round(weight, 1)}]->(parent)
