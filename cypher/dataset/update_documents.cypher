// Replaces what came from the file. The curators' labels and retirements stay.
// $dataset: the dataset's name
// $rows: each document's properties
UNWIND $rows AS row
MATCH (d:Document {dataset: $dataset, id: row.id}) USING INDEX SEEK d:Document(dataset, id)
CALL (d, row) { MATCH (d)-[old:PREDICTED]->() WHERE d.text <> row.text DELETE old }
CALL (d, row) { MATCH (d)-[:EXPLAINED_BY]->(:Explanation)-[:SHOWS*0..1]->(shown) WHERE d.text <> row.text DETACH DELETE shown }
SET d += row
WITH d
CALL (d) {
  MATCH (d)-[link:HAS_LABEL]->(label) WHERE link.source IS NOT NULL AND NOT label.name IN d.file_labels
  DELETE link
}
UNWIND d.file_labels AS name
MATCH (label:Label {dataset: $dataset, name: name}) USING INDEX SEEK label:Label(dataset, name)
MERGE (d)-[:HAS_LABEL {source: 'file'}]->(label)
