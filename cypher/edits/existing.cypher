// Which of these concepts and documents exist.
// $concepts: ids
// $documents: dataset and id of each
RETURN COLLECT { UNWIND $concepts AS id MATCH (:Concept {id: id}) RETURN id } AS concepts,
       COLLECT { UNWIND $documents AS key MATCH (:Document {dataset: key[0], id: key[1]}) RETURN key } AS documents
