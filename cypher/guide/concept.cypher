// The id of the one concept that is meant, or why there is none.
// $concept: its id, its name or one of its terms
WITH CASE WHEN EXISTS { (:Concept {id: $concept}) } THEN [$concept]
  ELSE COLLECT { MATCH (c:Concept) WHERE toLower(c.name) = toLower(trim($concept)) RETURN c.id } END AS ids
WITH CASE WHEN ids <> [] THEN ids
  ELSE COLLECT { MATCH (c:Concept) WHERE any(term IN c.terms WHERE toLower(term) = toLower(trim($concept))) RETURN c.id } END AS ids
RETURN CASE size(ids) WHEN 1 THEN ids[0] END AS found, CASE
  WHEN ids = [] THEN 'No concept is called ‹' + $concept + '›. Look for it with the query `find_concept`.'
  WHEN size(ids) > 1 THEN 'Several concepts are called ‹' + $concept + '›. Put one of these ids in the WITH line:' + reduce(list = '', id IN ids | list + ' ' + id)
END AS problem
