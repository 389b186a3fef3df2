// The concepts that have some text in their name or in a term, the closest first.
// If empty: No concept has that text. Try a part of a word, or another name for it.
// $text: what to look for
// $limit = 15: how many concepts
WITH toLower(trim($text)) AS sought
MATCH (concept:Concept) WHERE any(term IN [concept.name] + coalesce(concept.terms, []) WHERE toLower(term) CONTAINS sought)
WITH concept, sought ORDER BY NOT toLower(concept.name) CONTAINS sought, size(concept.name), concept.id LIMIT toInteger($limit)
RETURN concept.name AS name, concept.id AS id, COUNT { (concept)<-[:MENTIONS]-() } AS notes,
       [(concept)-[link:IS_A]->(parent) WHERE NOT coalesce(link.retired, false) | parent.name] AS kind_of
