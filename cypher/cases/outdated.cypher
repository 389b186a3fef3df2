// Whether a dataset's cases lag behind its notes or its pooling.
// $dataset: the dataset's name
MATCH (dataset:Dataset {name: $dataset})
RETURN coalesce(dataset.pool, '') <> coalesce(dataset.pooled, '') OR (dataset.pool IS NOT NULL AND (
  EXISTS {
    (dataset)<-[:IN]-(d:Document)
    WHERE coalesce(d.pooled, '') <> dataset.pool + ' ' + coalesce(d.digest, '')
       OR NOT EXISTS { (d)-[:PART_OF]->(c:Case) WHERE c.pool = dataset.pool }
  } OR EXISTS {
    MATCH (c:Case {dataset: $dataset}) WHERE c.pool = dataset.pool AND coalesce(c.notes, -1) <> COUNT { (c)<-[:PART_OF]-(:Document) }
  }
)) AS outdated
