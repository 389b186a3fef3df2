// A dataset's labels.
// $dataset: the dataset's name
MATCH (label:Label {dataset: $dataset}) RETURN collect(label.name) AS names
