// The texts and other columns of some documents.
// $dataset: the dataset's name
// $ids: the documents
UNWIND $ids AS id
MATCH (d:Document {dataset: $dataset, id: id}) USING INDEX SEEK d:Document(dataset, id)
RETURN collect({id: id, text: d.text, columns: coalesce(d.columns, '{}')}) AS documents
