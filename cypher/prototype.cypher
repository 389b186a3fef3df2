// A class's prototypes, as the last training of the prototype method on the dataset left them.
// If empty: This label has no prototype. In a terminal, run `medgraph train --method prototype` first, and spell the label as the query `labels` does.
// $label: the class
// $dataset = "": only this dataset
// $limit = 25: how many concepts
MATCH (prototype:Prototype {label: $label}) USING INDEX prototype:Prototype(label)
WHERE $dataset IN ['', prototype.dataset]
MATCH (prototype)-[link:HAS_CONCEPT]->(concept:Concept)
RETURN concept.id AS id, concept.name AS name, round(link.weight, 4) AS weight, prototype.origin AS origin
ORDER BY weight DESC, id LIMIT toInteger($limit)
