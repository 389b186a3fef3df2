// The documents that came from an earlier version of the file and are not in this one.
// $dataset: the dataset's name
// $run: the file's digest
MATCH (:Dataset {name: $dataset})<-[:IN]-(d:Document) WHERE d.run <> $run
RETURN collect(d.id) AS ids
