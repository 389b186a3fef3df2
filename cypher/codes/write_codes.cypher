// Creates a set's codes, or revives those that were kept for their synonyms.
// $code_set: the set's key
// $rows: id, name, terms, level and position of each
UNWIND $rows AS row
MERGE (code:Code {code_set: $code_set, id: row[0]})
SET code += {name: row[1], terms: row[2], level: row[3], position: row[4], vanished: null}
