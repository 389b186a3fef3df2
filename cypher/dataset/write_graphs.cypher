// Writes graphs.
// $dataset: the dataset's name
// $concepts: the ids that the graphs' nodes point into
// $rows: id, digest, mentioned and added nodes as [concept, weight], and links as [child, parent, weight]
CALL () { UNWIND $concepts AS id OPTIONAL MATCH (c:Concept {id: id}) RETURN collect([c, c.name]) AS concepts }
UNWIND $rows AS row
MATCH (d:Document {dataset: $dataset, id: row[0]})
SET d.graph = row[1]
WITH d, row, concepts
CALL (d, row, concepts) {
  UNWIND row[2] AS node
  WITH concepts[node[0]] AS entry, node[1] AS weight
  WITH entry[0] AS concept, entry[1] AS name, weight
  CREATE (d)-[:CONTAINS]->(n:GraphNode:Mentioned {name: name, weight: weight})-[:OF]->(concept)
  RETURN collect(n) AS mentioned
}
CALL (d, row, concepts) {
  UNWIND row[3] AS node
  WITH concepts[node[0]] AS entry, node[1] AS weight
  WITH entry[0] AS concept, entry[1] AS name, weight
  CREATE (d)-[:CONTAINS]->(n:GraphNode:Added {name: name, weight: weight})-[:OF]->(concept)
  RETURN collect(n) AS added
}
WITH row[4] AS links, mentioned + added AS nodes
UNWIND links AS link
WITH nodes[link[0]] AS child, nodes[link[1]] AS parent, link[2] AS weight
CREATE (child)-[:LINK {weight: weight, rounded: round(weight, 1)}]->(parent)
