// Creates those of a dataset's labels that it lacks.
// $dataset: the dataset's name
// $labels: its labels
UNWIND $labels AS name
MERGE (:Label {dataset: $dataset, name: name})
