// One step upward from many concepts. Repeating it gives their whole upward subgraph, each link once.
// $ids: the concepts
UNWIND $ids AS id
MATCH (child:Concept {id: id})-[link:IS_A]->(parent:Concept) USING INDEX SEEK child:Concept(id)
WHERE NOT coalesce(link.retired, false)
RETURN collect([id, parent.id]) AS links
