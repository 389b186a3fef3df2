// The concepts that are their own ancestors, with a shortest way round.
// If empty: The hierarchy has no cycle.
// $limit = 20: how many links that close a cycle
// Every cycle has a link whose parent's id is not below its child's, and only parents can lie on one.
MATCH (child:Concept)-[link:IS_A]->(parent:Concept)
WHERE EXISTS { (child)<-[:IS_A]-() } AND parent.id >= child.id AND NOT coalesce(link.retired, false)
CALL (child, parent) {
  WITH child, parent WHERE child = parent
  RETURN [child.name, child.name] AS cycle
  UNION
  WITH child, parent WHERE child <> parent
  MATCH back = shortestPath((parent)-[:IS_A*]->(child))
  WHERE none(step IN relationships(back) WHERE coalesce(step.retired, false))
  RETURN [child.name] + [concept IN nodes(back) | concept.name] AS cycle
}
RETURN child.id AS child, parent.id AS parent, cycle LIMIT toInteger($limit)
