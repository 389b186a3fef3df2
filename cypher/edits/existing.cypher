// Which of these concepts and documents exist.
// $concepts: ids
// $documents: dataset and id of each
RETURN COLLECT { UNWIND $concepts AS id MATCH (c:Concept {id: id}) USING INDEX SEEK c:Concept(id) RETURN id } AS concepts,
       COLLECT {
         UNWIND $documents AS key
         MATCH (d:Document {dataset: key[0], id: key[1]}) USING INDEX SEEK d:Document(dataset, id)
         RETURN key
       } AS documents
