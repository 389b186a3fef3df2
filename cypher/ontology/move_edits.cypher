// Moves a vanished concept's synonyms and links to its successor.
// $from: the vanished concept's id
// $to: the successor's
MATCH (old:Concept {id: $from}), (new:Concept {id: $to})
CALL (old, new) { MATCH (s:Synonym|BlockedTerm)-[of:OF]->(old) CREATE (s)-[:OF]->(new) DELETE of }
CALL (old, new) {
  MATCH (old)-[link:IS_A]->(parent) CREATE (new)-[moved:IS_A]->(parent) SET moved = properties(link) DELETE link
}
CALL (old, new) {
  MATCH (old)<-[link:IS_A]-(child) CREATE (child)-[moved:IS_A]->(new) SET moved = properties(link) DELETE link
}
WITH old WHERE NOT EXISTS { (old)--() }
DELETE old
