// One concept with its terms, its neighbours and how often it is mentioned.
// $id: the concept
MATCH (c:Concept {id: $id})
RETURN c.id AS id, c.name AS name, c.source AS source, coalesce(c.types, []) AS types, coalesce(c.codes, []) AS codes,
       coalesce(c.terms, []) AS terms, [(s:Synonym)-[:OF]->(c) | s.text] AS synonyms,
       COLLECT {
         MATCH (c)-[link:IS_A]->(other) WHERE NOT coalesce(link.retired, false)
         RETURN DISTINCT other {.id, .name} AS parent ORDER BY parent.name
       } AS parents,
       COLLECT {
         MATCH (c)<-[link:IS_A]-(other) WHERE NOT coalesce(link.retired, false)
         RETURN DISTINCT other {.id, .name} AS child ORDER BY child.name
       } AS children,
       COUNT { (c)<-[:MENTIONS]-() } AS documents
