// Deletes the labels that no document, prediction or prototype points to.
// $dataset: the dataset's name
MATCH (label:Label {dataset: $dataset}) WHERE NOT EXISTS { (label)<--() } DETACH DELETE label
