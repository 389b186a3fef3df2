// Deletes these documents' graph nodes, before new ones are written.
// $dataset: the dataset's name
// $ids: the documents
UNWIND $ids AS id
MATCH (d:Document {dataset: $dataset, id: id})-[:CONTAINS]->(node:GraphNode) USING INDEX SEEK d:Document(dataset, id)
DETACH DELETE node
