// Reads the dataset.
// $dataset: the dataset's name
MATCH (dataset:Dataset {name: $dataset})
RETURN dataset {.*, documents: COUNT { (dataset)<-[:IN]-() }} AS dataset
