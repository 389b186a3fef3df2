// Deletes these documents' mentions, before new ones are written.
// $dataset: the dataset's name
// $ids: the documents
UNWIND $ids AS id
MATCH (d:Document {dataset: $dataset, id: id})-[mention:MENTIONS]->() USING INDEX SEEK d:Document(dataset, id)
DELETE mention
