// Links a dataset's labels to the codes of its code set, and gives them the codes' names as titles.
// $dataset: the dataset's name
MATCH (dataset:Dataset {name: $dataset}), (label:Label {dataset: $dataset})
CALL (dataset, label) {
  MATCH (label)-[old:OF]->(code:Code) WHERE code.code_set <> coalesce(dataset.codes, '')
  DELETE old REMOVE label.title
}
WITH dataset.codes AS code_set, label WHERE NOT EXISTS { (label)-[:OF]->(:Code) }
MATCH (code:Code {code_set: code_set, id: label.name}) USING INDEX SEEK code:Code(code_set, id)
CREATE (label)-[:OF]->(code) SET label.title = code.name
