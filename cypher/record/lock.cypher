// Holds medgraph's write lock for as long as the transaction stays open.
MATCH (lock:MedgraphLock) SET lock.held = true
