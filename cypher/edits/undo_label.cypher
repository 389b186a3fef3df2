// Gives documents their file's labels back.
// $edits: each with dataset and document
UNWIND $edits AS edit
CALL (edit) {
  MATCH (d:Withdrawn {dataset: edit.dataset, id: edit.document}) DETACH DELETE d
}
MATCH (d:Document {dataset: edit.dataset, id: edit.document})-[link:HAS_LABEL]->() USING INDEX SEEK d:Document(dataset, id)
SET link = {source: link.source}
WITH link WHERE link.source IS NULL
DELETE link
