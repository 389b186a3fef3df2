// What edits in plain Cypher left to do: documents without a place, and labels of the file to retire or bring back.
// A curator's label overrules the file's while it is there, if documents have one label each or it says that none applies.
// $dataset: the dataset's name
MATCH (dataset:Dataset {name: $dataset})
RETURN EXISTS { (dataset)<-[:IN]-(d:Document) WHERE d.position IS NULL } AS unplaced, COLLECT {
  MATCH (dataset)<-[:IN]-(d:Document)-[link:HAS_LABEL]->(label) WHERE link.source IS NOT NULL
  WITH d, link, label, EXISTS {
    (d)-[own:HAS_LABEL]->(given) WHERE own.source IS NULL AND NOT coalesce(own.retired, false)
      AND (NOT dataset.multilabel OR given.name = '')
  } AS overruled
  WHERE (overruled AND NOT coalesce(link.retired, false)) OR (link.overruled AND NOT overruled)
  RETURN {document: d.id, label: label.name, overruled: CASE WHEN overruled THEN true END}
} AS labels
