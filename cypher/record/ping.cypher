// Does nothing, and fails if its transaction has ended.
RETURN true AS alive
