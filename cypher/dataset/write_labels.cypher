// Writes labels.
// $dataset: the dataset's name
// $labels: its labels
UNWIND $labels AS name
MERGE (:Label {dataset: $dataset, name: name})
