// Changes medgraph's own record.
// $changes: properties to set, or to remove with null
MERGE (record:Medgraph) SET record += $changes
