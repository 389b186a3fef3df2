// The concepts above a concept, nearest first.
// If empty: This concept has no parent.
// $concept: the concept's id
// $limit = 500: how many concepts
// Asking only for each end and its least length lets Neo4j search breadth first, whatever the cycles.
MATCH path = (start:Concept {id: $concept})-[:IS_A*1..100]->(above:Concept)
WHERE none(link IN relationships(path) WHERE coalesce(link.retired, false)) AND above <> start
WITH above, min(length(path)) AS hops
RETURN above.id AS id, above.name AS name, hops
ORDER BY hops, name LIMIT toInteger($limit)
