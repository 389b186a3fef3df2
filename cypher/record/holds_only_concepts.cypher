// Whether the database has nothing but concepts, their links and the record.
RETURN COUNT { () } = COUNT { (:Concept) } + COUNT { (:Medgraph) } + COUNT { (:MedgraphLock) }
   AND COUNT { ()-[]->() } = COUNT { ()-[:IS_A]->() } AS only
