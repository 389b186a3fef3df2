// Brings back documents that had left the file, with the curators' labels that they kept.
// $dataset: the dataset's name
// $ids: the ids that the file has now
MATCH (d:Withdrawn {dataset: $dataset}) WHERE d.id IN $ids
MATCH (dataset:Dataset {name: $dataset})
REMOVE d:Withdrawn SET d:Document
CREATE (d)-[:IN]->(dataset)
