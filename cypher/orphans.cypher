// The concepts with neither parent nor child.
// If empty: Every concept has a parent or a child.
// $limit = 100: how many concepts
MATCH (concept:Concept)
WHERE NOT EXISTS { (concept)-[link:IS_A]-(other) WHERE other <> concept AND NOT coalesce(link.retired, false) }
RETURN concept.id AS id, concept.name AS name, concept.source AS source LIMIT toInteger($limit)
