// Gives a dataset the name of its renamed file.
// $dataset: its old name
// $name: the new one
MATCH (dataset:Dataset {name: $dataset})
CALL (dataset) { MATCH (dataset)<-[:IN]-(d:Document) SET d.dataset = $name }
CALL () { MATCH (n:Label|Withdrawn|Prototype|Reference {dataset: $dataset}) SET n.dataset = $name }
CALL () { MATCH (c:Case {dataset: $dataset}) WHERE c.pool IS NOT NULL SET c.dataset = $name }
SET dataset.name = $name
