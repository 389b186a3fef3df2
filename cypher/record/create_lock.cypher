// The node that writers to a shared server lock.
MERGE (:MedgraphLock)
