// Makes a word or phrase mean a concept.
// If empty: Nothing was changed. Put the word or phrase between the empty quotes in the WITH line.
// $synonym: the word or phrase
// $concept: the concept's id
MATCH (concept:Concept {id: $concept}) WHERE trim($synonym) <> ''
MERGE (synonym:Synonym {text: trim($synonym)})-[:OF]->(concept)
ON CREATE SET synonym.by = 'Neo4j Browser', synonym.at = toString(datetime.truncate('second', datetime()))
RETURN synonym.text AS text, concept.name AS now_means
