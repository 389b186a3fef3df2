// Each document's id and other columns.
// $dataset: the dataset's name
MATCH (:Dataset {name: $dataset})<-[:IN]-(d:Document)
RETURN collect(d.id) AS ids, collect(coalesce(d.columns, '{}')) AS columns
