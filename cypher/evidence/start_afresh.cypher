// Deletes a dataset's evidence graphs that are not this model's, and any whose document was deleted in Cypher.
// $dataset: the dataset's name
// $model: the model's description
// $file: its file in the home, which from now on explains the dataset; with null, the last one still does
CALL () {
  MATCH (why:Explanation)
  WHERE (EXISTS { (why)<-[:EXPLAINED_BY]-(:Document {dataset: $dataset}) } AND NOT coalesce(why.file = $file, false))
     OR (why.digest IS NOT NULL AND NOT EXISTS { (why)<--() })
  MATCH (why)-[:SHOWS*0..1]->(old)
  DETACH DELETE old
}
MATCH (dataset:Dataset {name: $dataset}) WHERE $file IS NOT NULL
SET dataset.model = $model, dataset.model_file = $file
