// Deletes synonyms.
// $source: the added table whose terms go
MATCH (s:Synonym {source: $source}) DETACH DELETE s
