// A concept's parents and children.
// If empty: This concept has neither parent nor child.
// $concept: the concept's id
// $limit = 100: how many links
MATCH (:Concept {id: $concept})-[link:IS_A]-(:Concept)
WHERE NOT coalesce(link.retired, false)
WITH DISTINCT link, startNode(link) AS child, endNode(link) AS parent
RETURN child, link, parent
ORDER BY child.id <> $concept, child.name, parent.name LIMIT toInteger($limit)
