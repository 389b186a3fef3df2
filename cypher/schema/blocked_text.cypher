// Finds a blocked term.
CREATE INDEX medgraph_blocked IF NOT EXISTS FOR (b:BlockedTerm) ON (b.text)
