// One document's stored graph.
// $dataset: the dataset's name
// $id: the document's id
MATCH (d:Document {dataset: $dataset, id: $id}) USING INDEX SEEK d:Document(dataset, id)
RETURN COLLECT {
         MATCH (d)-[:CONTAINS]->(n)-[:OF]->(c)
         RETURN {concept: c.id, name: n.name, weight: n.weight, mentioned: n:Mentioned} ORDER BY n.weight DESC, c.id
       } AS nodes,
       COLLECT {
         MATCH (d)-[:CONTAINS]->(n)-[link:LINK]->(above), (n)-[:OF]->(child), (above)-[:OF]->(parent)
         RETURN {child: child.id, parent: parent.id, weight: link.weight} ORDER BY child.id, parent.id
       } AS links
