// The datasets that have a document with this id.
// $id: the document's id
MATCH (d:Document {id: $id})-[:IN]->(dataset:Dataset)
RETURN dataset.name AS dataset, d.position AS position ORDER BY dataset
