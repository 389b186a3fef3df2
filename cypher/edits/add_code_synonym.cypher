// Adds a curator's synonym of a code.
// $edits: each with text, codes (the code set), code and stamp
UNWIND $edits AS edit
MATCH (code:Code {code_set: edit.codes, id: edit.code}) USING INDEX SEEK code:Code(code_set, id)
CALL (code, edit) { MATCH (code)<-[:OF]-(old) WHERE old:Synonym AND old.text = edit.text DETACH DELETE old }
CREATE (s:Synonym {text: edit.text})-[:OF]->(code) SET s += edit.stamp
