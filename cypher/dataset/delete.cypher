// Deletes what is left of a dataset once its documents are gone.
// $dataset: the dataset's name
CALL () { MATCH (n:Withdrawn|Prototype|Reference {dataset: $dataset}) DETACH DELETE n }
CALL () { MATCH (c:Case {dataset: $dataset}) WHERE c.pool IS NOT NULL DETACH DELETE c }
CALL () { MATCH (label:Label {dataset: $dataset}) WHERE NOT EXISTS { (label)<-[:HAS_LABEL]-() } DETACH DELETE label }
MATCH (dataset:Dataset {name: $dataset}) DETACH DELETE dataset
