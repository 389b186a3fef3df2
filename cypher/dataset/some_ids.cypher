// Some of a dataset's documents.
// $dataset: the dataset's name
// $limit: how many ids
MATCH (:Dataset {name: $dataset})<-[:IN]-(d:Document)
WITH d LIMIT $limit
RETURN collect(d.id) AS ids
