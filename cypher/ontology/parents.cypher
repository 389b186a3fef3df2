// A concept's parents.
// $id: the concept
MATCH (:Concept {id: $id})-[link:IS_A]->(parent:Concept) WHERE NOT coalesce(link.retired, false)
RETURN collect(DISTINCT parent.id) AS parents
