// The concepts with neither parent nor child.
// $limit = 100: how many concepts
MATCH (concept:Concept)
WHERE NOT EXISTS { (concept)-[link:IS_A]-(other) WHERE other <> concept AND NOT coalesce(link.retired, false) }
RETURN concept.id AS id, concept.name AS name, concept.source AS source LIMIT $limit
