// The names of the stored datasets.
MATCH (dataset:Dataset) WITH dataset ORDER BY dataset.name
RETURN collect(dataset.name) AS names
