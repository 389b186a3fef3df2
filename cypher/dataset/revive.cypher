// Gives the curators' labels that withdrawn documents left behind to the documents that have their notes now.
// $dataset: the dataset's name
// $heirs: by the withdrawn one's note and id, with a space between them, the other's id
MATCH (old:Withdrawn {dataset: $dataset})
WITH old, $heirs[coalesce(old.note, '') + ' ' + old.id] AS heir
MATCH (d:Document {dataset: $dataset, id: heir}) USING INDEX SEEK d:Document(dataset, id)
CALL (old, d) {
  MATCH (old)-[left:HAS_LABEL]->(label) WHERE left.source IS NULL
  CREATE (d)-[link:HAS_LABEL]->(label) SET link = properties(left)
}
CALL (old, d) {
  MATCH (old)-[left:HAS_LABEL]->(label)<-[link:HAS_LABEL {source: 'file'}]-(d) WHERE left.source IS NOT NULL
  SET link = properties(left)
}
DETACH DELETE old
