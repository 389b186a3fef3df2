// The documents that left a curator's label behind.
// $dataset: the dataset's name
MATCH (d:Withdrawn {dataset: $dataset})
RETURN d.id AS id, coalesce(d.note, '') AS note ORDER BY id, note
