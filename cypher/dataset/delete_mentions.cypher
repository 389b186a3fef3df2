// Deletes mentions.
// $dataset: the dataset's name
// $ids: the documents
UNWIND $ids AS id
MATCH (:Document {dataset: $dataset, id: id})-[mention:MENTIONS]->()
DELETE mention
