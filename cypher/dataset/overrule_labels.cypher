// Retires labels of the file, or brings them back.
// $dataset: the dataset's name
// $labels: as loose_ends gives them
UNWIND $labels AS row
MATCH (d:Document {dataset: $dataset, id: row.document}) USING INDEX SEEK d:Document(dataset, id)
CALL (d, row) {
  MATCH (d)-[link:HAS_LABEL]->(label) WHERE link.source IS NOT NULL AND label.name = row.label
  SET link.retired = row.overruled, link.overruled = row.overruled
}
