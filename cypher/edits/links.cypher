// The is-a links that curators added or retired, and how many links the sources gave: fewer after a deletion.
// Unnamed ends keep Neo4j to one pass over the links; from the concepts it takes seven times as long.
MATCH ()-[link:IS_A]->()
WITH count(CASE WHEN link.source IS NOT NULL AND startNode(link) <> endNode(link) THEN 1 END) AS loaded,
     collect(CASE WHEN link.source IS NULL OR link.retired THEN link END) AS edited
RETURN loaded, COLLECT {
  UNWIND edited AS link
  WITH link, startNode(link) AS child, endNode(link) AS parent WHERE child:Concept AND parent:Concept
  RETURN link {kind: CASE WHEN link.retired THEN 'retire' ELSE 'link' END, child: toString(child.id), parent: toString(parent.id),
               dormant: coalesce(child.vanished, parent.vanished), .by, .at, .why}
} AS edits
