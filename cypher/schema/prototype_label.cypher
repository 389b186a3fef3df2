// Finds a class's prototypes.
CREATE INDEX medgraph_prototype IF NOT EXISTS FOR (p:Prototype) ON (p.label)
