// The stored digest of each of these documents that exists, after marking it as still in the file.
// $dataset: the dataset's name
// $rows: id and position
// $run: the file's digest
UNWIND $rows AS row
MATCH (d:Document {dataset: $dataset, id: row[0]}) USING INDEX SEEK d:Document(dataset, id)
SET d.run = $run, d.position = row[1]
RETURN collect([d.id, d.digest]) AS stored
