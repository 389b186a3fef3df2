// A shortest is-a path between two concepts, up and down.
// If empty: No is-a path joins the two, or they are the same concept.
// $from: one concept's id
// $to: the other's
MATCH (start:Concept {id: $from}), (end:Concept {id: $to})
WHERE start <> end
MATCH path = shortestPath((start)-[:IS_A*]-(end))
WHERE none(link IN relationships(path) WHERE coalesce(link.retired, false))
RETURN path, length(path) AS hops
