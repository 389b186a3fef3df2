// A page of documents with their texts and labels, and the digest of the mentions last written for each.
// $dataset: the dataset's name
// $from: the first position
// $to: the position after the last
MATCH (d:Document) USING INDEX SEEK d:Document(dataset, position)
WHERE d.dataset = $dataset AND $from <= d.position < $to
WITH d ORDER BY d.position, d.id
RETURN collect({
  id: d.id, text: d.text, columns: coalesce(d.columns, '{}'), mentions_digest: d.mentions,
  case: [(d)-[:PART_OF]->(c:Case) | toString(c.id)][0],
  labels: [(d)-[link:HAS_LABEL]->(label) WHERE NOT coalesce(link.retired, false) | toString(label.name)]
}) AS documents
