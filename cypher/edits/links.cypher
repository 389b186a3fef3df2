// The is-a links that curators added or retired.
// Unnamed ends keep Neo4j to one pass over the links; from the concepts it takes seven times as long.
MATCH ()-[link:IS_A]->() WHERE link.source IS NULL OR link.retired
WITH link, startNode(link) AS child, endNode(link) AS parent WHERE child:Concept AND parent:Concept
RETURN link {kind: CASE WHEN link.retired THEN 'retire' ELSE 'link' END, child: toString(child.id), parent: toString(parent.id),
             dormant: coalesce(child.vanished, parent.vanished), .by, .at, .why} AS edit
