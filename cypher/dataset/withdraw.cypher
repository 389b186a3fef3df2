// Erases documents. With $keep_edits, one that a curator labelled leaves its id and that label behind.
// $dataset: the dataset's name
// $ids: the documents
// $keep_edits: as above
UNWIND $ids AS id
MATCH (d:Document {dataset: $dataset, id: id}) USING INDEX SEEK d:Document(dataset, id)
CALL (d) { MATCH (d)-[:CONTAINS]->(node:GraphNode) DETACH DELETE node }
CALL (d) {
  MATCH (d)-[link:IN|MENTIONS|PREDICTED|HAS_LABEL]->()
  WHERE NOT (type(link) = 'HAS_LABEL' AND (link.source IS NULL OR coalesce(link.retired, false)))
  DELETE link
}
WITH d, $keep_edits AND EXISTS { (d)-[:HAS_LABEL]->() } AS kept
FOREACH (_ IN CASE WHEN kept THEN [1] ELSE [] END | SET d = d {.id, .dataset}, d:Withdrawn REMOVE d:Document)
FOREACH (_ IN CASE WHEN kept THEN [] ELSE [1] END | DETACH DELETE d)
RETURN count(CASE WHEN kept THEN 1 END) AS kept
