// Deletes a set's codes, before they are written anew. One that has a curator's synonym stays, as vanished.
// $code_set: the set's key
MATCH (code:Code) USING INDEX SEEK code:Code(code_set, id) WHERE code.code_set = $code_set AND code.id IS NOT NULL
CALL (code) {
  CALL (code) { MATCH (code)-[link:UNDER]-() DELETE link }
  SET code.vanished = true
  WITH code WHERE NOT EXISTS { (code)<-[:OF]-(:Synonym) }
  DETACH DELETE code
} IN TRANSACTIONS OF 20000 ROWS
