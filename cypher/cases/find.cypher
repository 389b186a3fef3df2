// The datasets that have a case with this id, each with the column that pools it.
// $id: the case's id
MATCH (dataset:Dataset) WHERE dataset.pool IS NOT NULL
MATCH (c:Case {dataset: dataset.name, pool: dataset.pool, id: $id}) WHERE c.notes > 0
RETURN dataset.name AS dataset, dataset.pool AS pool ORDER BY dataset
