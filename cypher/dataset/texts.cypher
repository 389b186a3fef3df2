// A page of documents with their texts, and the digest of the mentions last written for each.
// $dataset: the dataset's name
// $from: the first position
// $to: the position after the last
MATCH (d:Document) USING INDEX SEEK d:Document(dataset, position)
WHERE d.dataset = $dataset AND $from <= d.position < $to
WITH d ORDER BY d.position, d.id
RETURN collect([d.id, d.text, coalesce(d.columns, '{}'), d.mentions]) AS documents
