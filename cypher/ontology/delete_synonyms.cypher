// Deletes the synonyms that an added table gave to other sources' concepts.
// $source: the added table whose terms go
MATCH (s:Synonym {source: $source}) DETACH DELETE s
