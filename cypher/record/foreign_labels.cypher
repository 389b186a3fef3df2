// The labels of any one node that has a label of medgraph's.
MATCH (n:BlockedTerm|Concept|Dataset|Document|GraphNode|Label|Prototype|Reference|Synonym|Withdrawn)
RETURN labels(n) AS labels LIMIT 1
