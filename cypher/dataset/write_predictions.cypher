// Replaces documents' stored predictions. They never count as labels.
// $dataset: the dataset's name
// $model: what made them
// $rows: a document's id, and each predicted label with its probability
UNWIND $rows AS row
MATCH (d:Document {dataset: $dataset, id: row[0]}) USING INDEX SEEK d:Document(dataset, id)
CALL (d) { MATCH (d)-[old:PREDICTED]->() DELETE old }
UNWIND row[1] AS prediction
MERGE (label:Label {dataset: $dataset, name: prediction[0]})
CREATE (d)-[:PREDICTED {model: $model, probability: prediction[1]}]->(label)
