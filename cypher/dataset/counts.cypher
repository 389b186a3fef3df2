// A page of documents with their labels and their counts of each concept.
// $dataset: the dataset's name
// $from: the first position
// $to: the position after the last
MATCH (d:Document) USING INDEX SEEK d:Document(dataset, position)
WHERE d.dataset = $dataset AND $from <= d.position < $to
WITH d ORDER BY d.position, d.id
RETURN collect([
  d.id,
  [(d)-[link:HAS_LABEL]->(label) WHERE NOT coalesce(link.retired, false) | toString(label.name)],
  d.graph,
  [(d)-[m:MENTIONS]->(c) | [c.id, coalesce(m.count, 0), coalesce(m.negated, 0), coalesce(m.family, 0), coalesce(m.uncertain, 0), coalesce(m.opening, 0)]]
]) AS documents
