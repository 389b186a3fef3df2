// The documents that mention a concept or anything under it, with the count of each kind of mention.
// If empty: No note of this dataset mentions this concept or anything under it. After an edit, run `medgraph train` first.
// $concept: the concept's id
// $dataset = "": only this dataset
// $limit = 100: how many documents
// Uncertain and historical mentions are affirmed ones, which are counted apart too.
// The walk down keeps to what is mentioned or above a mention, so a large vocabulary does not slow it.
WITH COLLECT {
  MATCH (dataset:Dataset)-[:COVERS|IS_A*1..101]->(above) WHERE $dataset IN ['', dataset.name] RETURN DISTINCT above
} AS in_use
MATCH path = (start:Concept {id: $concept})<-[:IS_A*0..100]-(below) USING INDEX SEEK start:Concept(id)
WHERE none(link IN relationships(path) WHERE coalesce(link.retired, false)) AND all(step IN nodes(path) WHERE step IN in_use)
WITH DISTINCT below
MATCH (below)<-[mention:MENTIONS]-(d:Document)
WHERE $dataset IN ['', d.dataset]
WITH d, sum(mention.count) AS affirmed, sum(mention.negated) AS negated, sum(mention.family) AS family,
     sum(mention.hypothetical) AS hypothetical, sum(mention.uncertain) AS uncertain, sum(mention.historical) AS historical,
     collect(CASE WHEN mention.count > 0 THEN below.name END) AS concepts,
     collect(CASE WHEN mention.negated > 0 THEN below.name END) AS negated_concepts
RETURN d.id AS document, affirmed, negated, family, hypothetical, uncertain, historical, concepts, negated_concepts, d.dataset AS dataset
ORDER BY affirmed DESC, document LIMIT toInteger($limit)
