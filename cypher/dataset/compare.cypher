// Those of these documents that are stored. With $run, they get their new place and are marked as still in the file.
// $dataset: the dataset's name
// $rows: id and position
// $run: the file's digest, or null for rows that are appended
UNWIND $rows AS row
MATCH (d:Document {dataset: $dataset, id: row[0]}) USING INDEX SEEK d:Document(dataset, id)
FOREACH (_ IN CASE WHEN $run IS NULL THEN [] ELSE [1] END | SET d.run = $run, d.position = row[1])
RETURN collect({id: d.id, digest: d.digest, labelled: coalesce(d.file_labels, []) <> []}) AS stored
