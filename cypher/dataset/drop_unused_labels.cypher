// Drops unused labels.
// $dataset: the dataset's name
MATCH (label:Label {dataset: $dataset}) WHERE NOT EXISTS { (label)--() } DELETE label
