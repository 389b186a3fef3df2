// medgraph's own record: the format, the vocabulary's sources, and any unfinished load.
MATCH (record:Medgraph) RETURN properties(record) AS record
