// Creates or changes a dataset.
// $dataset: the dataset's name
// $changes: properties to set, or to remove with null
MERGE (dataset:Dataset {name: $dataset}) SET dataset += $changes
