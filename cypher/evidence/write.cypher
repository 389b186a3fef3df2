// Replaces documents' evidence graphs.
// $dataset: the dataset's name
// $model: what made them
// $file: that model's file in the home, or null
// $rows: each with id, the text's digest, nodes with labels and properties, and links with from, to, type and properties
// The Browser draws every link between the nodes that it shows, so they hang on an Explanation, which it does not show.
UNWIND $rows AS row
MATCH (d:Document {dataset: $dataset, id: row.id}) USING INDEX SEEK d:Document(dataset, id)
CALL (d) { MATCH (d)-[:EXPLAINED_BY]->(:Explanation)-[:SHOWS*0..1]->(old) DETACH DELETE old }
CREATE (d)-[:EXPLAINED_BY]->(why:Explanation {model: $model, file: $file, digest: row.digest})
// On the document itself, the Browser lists the text below all its other properties.
CREATE (why)-[:SHOWS]->(note:Evidence:Note {caption: d.id, text: d.text, model: $model, rank: 0})
WITH note, why, row
CALL (why, row) {
  UNWIND row.nodes AS node
  CREATE (why)-[:SHOWS]->(n:Evidence) SET n = node.properties, n:$(node.labels)
  RETURN collect(n) AS nodes
}
CALL (note, nodes) {
  WITH size([n IN nodes WHERE n:Given]) AS given
  UNWIND [n IN nodes WHERE n.label IS NOT NULL] AS label
  CREATE (note)-[:SCORED {
    caption: CASE WHEN label:RunnerUp THEN 'not' WHEN given = 1 THEN 'gets' ELSE (label.rank + 1) + ' of ' + given END
  }]->(label)
}
UNWIND row.links AS link
WITH link, nodes[link.from] AS start, nodes[link.to] AS end
CREATE (start)-[made:$(link.type)]->(end) SET made = link.properties
