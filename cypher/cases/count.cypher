// How many cases a dataset has.
// $dataset: the dataset's name
MATCH (c:Case {dataset: $dataset}) WHERE c.notes > 0 RETURN count(c) AS cases
