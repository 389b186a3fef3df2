// A dataset's properties, with its count of documents.
// $dataset: the dataset's name
MATCH (dataset:Dataset {name: $dataset})
RETURN dataset {.*, documents: COUNT { (dataset)<-[:IN]-() }} AS dataset
