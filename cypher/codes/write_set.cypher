// Creates or changes a code set.
// $code_set: its key
// $changes: properties to set, or to remove with null
MERGE (codes:CodeSet {key: $code_set}) SET codes += $changes
