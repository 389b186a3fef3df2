// For those of these documents that have an evidence graph, the digest of the text that it explains.
// $dataset: the dataset's name
// $ids: the documents
UNWIND $ids AS id
MATCH (d:Document {dataset: $dataset, id: id})-[:EXPLAINED_BY]->(why:Explanation) USING INDEX SEEK d:Document(dataset, id)
RETURN id, why.digest AS digest
