// Those of a page of notes that have no case, or whose row has changed since they got it.
// $dataset: the dataset's name
// $from: the first position
// $to: the position after the last
// $pool: the column
MATCH (d:Document) USING INDEX SEEK d:Document(dataset, position)
WHERE d.dataset = $dataset AND $from <= d.position < $to
WITH d WHERE coalesce(d.pooled, '') <> $pool + ' ' + coalesce(d.digest, '')
          OR NOT EXISTS { (d)-[:PART_OF]->(c:Case) WHERE c.pool = $pool }
RETURN d.id AS id, coalesce(d.columns, '{}') AS columns
