// Which of these concepts exist.
// $ids: the concepts
UNWIND $ids AS id
MATCH (c:Concept {id: id}) USING INDEX SEEK c:Concept(id)
RETURN collect(id) AS ids
