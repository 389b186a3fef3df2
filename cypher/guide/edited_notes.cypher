// The notes that the curators' labels and synonyms touch, each with its label and its stored prediction.
// If empty: No edit touches a note of this dataset yet. Add a synonym or correct a label, and run `medgraph evaluate --dataset NAME --store` in a terminal.
// $dataset: the dataset's name
// $limit = 100: how many notes
WITH COLLECT { MATCH (synonym:Synonym)-[:OF]->(concept:Concept) WHERE synonym.source IS NULL RETURN [synonym.text, concept] } AS synonyms
MATCH (:Dataset {name: $dataset})<-[:IN]-(d:Document)
WITH d, [(d)-[link:HAS_LABEL]->(label) WHERE link.source IS NULL | 'labelled ' + label.name] + COLLECT {
  UNWIND synonyms AS pair WITH pair[0] AS text, pair[1] AS concept
  WHERE toLower(d.text) CONTAINS toLower(text) AND EXISTS { (d)-[:MENTIONS]->(concept) }
  RETURN text + ' means ' + concept.name
} AS edits WHERE edits <> []
RETURN d.id AS document, edits, [(d)-[link:HAS_LABEL]->(label) WHERE NOT coalesce(link.retired, false) | label.name] AS labels,
       [(d)-[:PREDICTED]->(label) | label.name] AS predicted
ORDER BY document LIMIT toInteger($limit)
