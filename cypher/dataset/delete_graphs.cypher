// Deletes graphs.
// $dataset: the dataset's name
// $ids: the documents
UNWIND $ids AS id
MATCH (:Document {dataset: $dataset, id: id})-[:CONTAINS]->(node:GraphNode)
DETACH DELETE node
