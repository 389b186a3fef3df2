// The concepts below a concept, nearest first.
// If empty: This concept has no child.
// $concept: the concept's id
// $limit = 500: how many concepts
MATCH path = (start:Concept {id: $concept})<-[:IS_A*1..100]-(below:Concept)
WHERE none(link IN relationships(path) WHERE coalesce(link.retired, false)) AND below <> start
WITH below, min(length(path)) AS hops
RETURN below.id AS id, below.name AS name, hops
ORDER BY hops, name LIMIT toInteger($limit)
