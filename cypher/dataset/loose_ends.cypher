// What edits in plain Cypher left to do: documents without a place, and labels of the file to retire or bring back.
// A curator's label overrules the file's while it is there, if documents have one label each or it says that none applies.
// $dataset: the dataset's name
MATCH (dataset:Dataset {name: $dataset})
RETURN COUNT { (dataset)<-[:IN]-() } > COUNT {
  MATCH (d:Document) USING INDEX SEEK d:Document(dataset, position) WHERE d.dataset = $dataset AND d.position >= -1
} AS unplaced, COLLECT {
  MATCH ()-[edited:HAS_LABEL]->() WHERE edited.source IS NULL OR edited.overruled
  WITH DISTINCT startNode(edited) AS d WHERE d:Document AND d.dataset = $dataset
  MATCH (d)-[link:HAS_LABEL]->(label) WHERE link.source IS NOT NULL
  WITH d, link, label, EXISTS {
    (d)-[own:HAS_LABEL]->(given) WHERE own.source IS NULL AND NOT coalesce(own.retired, false)
      AND (NOT dataset.multilabel OR given.name = '')
  } AS overruled
  WHERE (overruled AND NOT coalesce(link.retired, false)) OR (link.overruled AND NOT overruled)
  RETURN {document: d.id, label: label.name, overruled: CASE WHEN overruled THEN true END}
} AS labels
