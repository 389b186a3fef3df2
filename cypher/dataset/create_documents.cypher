// Creates documents, each linked to its dataset and to its file's labels.
// $dataset: the dataset's name
// $rows: each document's properties
MATCH (dataset:Dataset {name: $dataset})
UNWIND $rows AS row
CREATE (d:Document)-[:IN]->(dataset) SET d = row
WITH d UNWIND d.file_labels AS name
MATCH (label:Label {dataset: $dataset, name: name}) USING INDEX SEEK label:Label(dataset, name)
CREATE (d)-[:HAS_LABEL {source: 'file'}]->(label)
