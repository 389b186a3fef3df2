// The curators' concepts, synonyms, blocked terms and blocked branches.
RETURN COLLECT {
  MATCH (c:Concept) WHERE c.source IS NULL AND c.id IS NOT NULL
  RETURN c {kind: 'concept', concept: toString(c.id), name: toString(coalesce(c.name, c.id)), terms: coalesce(c.terms, []),
            types: coalesce(c.types, []), .by, .at, .why} AS edit
  UNION ALL
  MATCH (s:Synonym)-[:OF]->(c:Concept) WHERE s.source IS NULL AND s.text IS NOT NULL
  RETURN s {kind: 'synonym', text: toString(s.text), concept: toString(c.id), dormant: c.vanished, .by, .at, .why} AS edit
  UNION ALL
  MATCH (b:BlockedTerm) WHERE b.text IS NOT NULL
  RETURN b {kind: 'block', text: toString(b.text), .by, .at, .why} AS edit
  UNION ALL
  MATCH (b:BlockedTerm)-[:OF]->(c:Concept) WHERE b.text IS NULL
  RETURN b {kind: 'branch', concept: toString(c.id), dormant: c.vanished, .by, .at, .why} AS edit
} AS edits
