// The documents, or cases, with some concepts and without others, each with the sentences that put it there.
// If empty: No note fits. Loosen the criteria. After an edit, run `medgraph train` first.
// $dataset: the dataset's name
// $with = []: concept ids. A mention of anything under a concept counts for it
// $need = "all": or "any" of $with
// $without = []: concept ids. An affirmed mention of one, in any section, rules a case out
// $sections = []: only mentions in these sections count for $with
// $flags = []: only mentions that have all of these flags count for $with
// $not_flags = ["negated", "family", "hypothetical"]: mentions that have one of these do not
// $cases = {}: by document id, the case that it belongs to. Others are left out. By default each is its own case
// $limit = 100: how many cases
MATCH (dataset:Dataset {name: $dataset})
// The walk down keeps to what is mentioned or above a mention, so a large vocabulary does not slow it.
WITH dataset, COLLECT { MATCH (dataset)-[:COVERS|IS_A*1..101]->(above) RETURN DISTINCT above } AS in_use,
     size(keys($cases)) > 0 AS has_cases
CALL (dataset, in_use) {
  UNWIND [id IN $with | {top: id, wanted: true}] + [id IN $without | {top: id, wanted: false}] AS criterion
  CALL (criterion, in_use) {
    MATCH path = (start:Concept {id: criterion.top})<-[:IS_A*0..100]-(below) USING INDEX SEEK start:Concept(id)
    WHERE none(link IN relationships(path) WHERE coalesce(link.retired, false)) AND all(step IN nodes(path) WHERE step IN in_use)
    RETURN DISTINCT below
  }
  MATCH (below)<-[mention:MENTIONS]-(d)
  WHERE d.dataset = $dataset AND (criterion.wanted OR mention.count > 0)
  RETURN d, criterion.top AS top, criterion.wanted AS wanted, collect(below.id) AS ids, collect(below.name) AS names
  UNION ALL
  MATCH (dataset)<-[:IN]-(d:Document) WHERE $with = []
  RETURN d, null AS top, true AS wanted, [] AS ids, [] AS names
}
WITH d, top, wanted, ids, names, CASE WHEN has_cases THEN $cases[d.id] ELSE d.id END AS case_id WHERE case_id IS NOT NULL
// Each of a document's lists is read once, as Neo4j would fetch it again for every entry.
CALL (d, wanted, ids, names) {
  WITH d WHERE wanted AND ids <> []
  WITH d.mention_concepts AS mentioned, d.mention_contexts AS numbers, [
    context IN [each IN d.contexts | split(each, ' ')]
    | ($sections = [] OR context[0] IN $sections)
      AND all(flag IN $flags WHERE flag IN tail(context))
      AND none(flag IN tail(context) WHERE flag IN $not_flags AND NOT flag IN $flags)
  ] AS counts
  UNWIND range(0, size(ids) - 1) AS n
  WITH ids[n] AS id, names[n] AS name, mentioned, numbers, counts
  UNWIND [at IN range(0, size(mentioned) - 1) WHERE mentioned[at] = id AND counts[numbers[at]]] AS at
  RETURN collect({at: at, name: name}) AS mentions
}
WITH case_id, collect(CASE WHEN mentions <> [] THEN {d: d, mentions: mentions} END) AS evidence,
     count(CASE WHEN NOT wanted THEN 1 END) AS against, count(DISTINCT CASE WHEN mentions <> [] THEN top END) AS met
WHERE against = 0 AND ($with = [] OR met >= CASE $need WHEN 'any' THEN 1 ELSE COUNT { UNWIND $with AS id RETURN DISTINCT id } END)
WITH case_id, evidence ORDER BY size(case_id), case_id LIMIT toInteger($limit)
CALL (evidence) {
  UNWIND evidence AS some
  WITH some.d AS d, some.mentions AS mentions
  WITH d.id AS document, d.position AS position, d.text AS text, d.sentence_starts AS starts, d.sentence_lengths AS lengths, mentions
  UNWIND mentions AS mention
  WITH document, position, mention, trim(substring(text, starts[mention.at], lengths[mention.at])) AS sentence
  ORDER BY position, mention.at
  RETURN collect(DISTINCT document) AS documents, collect(DISTINCT mention.name) AS concepts, collect(DISTINCT sentence) AS sentences
}
RETURN case_id AS id, documents, concepts, sentences
