// The is-a links that curators added or retired, and a checksum of the ends of those that have a source.
// `link_checksum` in store/links.py is the same sum. Ids of nodes cost no reading of properties.
// Unnamed ends keep Neo4j to one pass over the links; from the concepts it takes seven times as long.
MATCH ()-[link:IS_A]->()
WITH link, (id(startNode(link)) * 1000000007 + id(endNode(link)) + 1) % 2147483647 AS ends
WITH link, ends * ends % 2147483647 AS mixed
WITH sum(CASE WHEN link.source IS NOT NULL AND startNode(link) <> endNode(link) THEN mixed * mixed % 2147483629 END) AS checksum,
     collect(CASE WHEN link.source IS NULL OR link.retired THEN link END) AS edited
RETURN checksum, COLLECT {
  UNWIND edited AS link
  WITH link, startNode(link) AS child, endNode(link) AS parent WHERE child:Concept AND parent:Concept
  RETURN link {kind: CASE WHEN link.retired THEN 'retire' ELSE 'link' END, child: toString(child.id), parent: toString(parent.id),
               dormant: coalesce(child.vanished, parent.vanished), .by, .at, .why}
} AS edits
