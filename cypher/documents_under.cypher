// The documents that mention a concept or anything under it, with negated mentions apart.
// $concept: the concept's id
// $dataset = "": only this dataset
// $limit = 100: how many documents
MATCH path = (:Concept {id: $concept})<-[:IS_A*0..16]-(below:Concept)
WHERE none(link IN relationships(path) WHERE coalesce(link.retired, false))
WITH DISTINCT below
MATCH (below)<-[mention:MENTIONS]-(d:Document)
WHERE $dataset IN ['', d.dataset]
WITH d, sum(mention.count) AS affirmed, sum(mention.negated) AS negated, sum(mention.family) AS family,
     collect(CASE WHEN mention.count > 0 THEN below.name END) AS concepts,
     collect(CASE WHEN mention.negated > 0 THEN below.name END) AS negated_concepts
RETURN d.id AS document, affirmed, negated, family, concepts, negated_concepts, d.dataset AS dataset
ORDER BY affirmed DESC, document LIMIT $limit
