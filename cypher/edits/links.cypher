// The is-a links that curators added or retired.
MATCH (child)-[link:IS_A]->(parent) WHERE link.source IS NULL OR link.retired
WITH child, link, parent WHERE child:Concept AND parent:Concept
RETURN link {kind: CASE WHEN link.retired THEN 'retire' ELSE 'link' END, child: toString(child.id), parent: toString(parent.id),
             dormant: coalesce(child.vanished, parent.vanished), .by, .at, .why} AS edit
