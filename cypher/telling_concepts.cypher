// Each class's most telling concepts: often in its documents, and seldom in others.
// If empty: This dataset has no labelled note with a concept. Ingest a file with a `label` column.
// $dataset: the dataset's name
// $limit = 10: how many concepts for each class
MATCH (:Dataset {name: $dataset})<-[:IN]-(d:Document)
WITH d, COLLECT { MATCH (d)-[link:HAS_LABEL]->(label) WHERE NOT coalesce(link.retired, false) RETURN DISTINCT label.name } AS labels
WHERE labels <> []
MATCH (d)-[mention:MENTIONS]->(concept) WHERE mention.count > 0
WITH concept, count(*) AS everywhere, collect(labels) AS holders
UNWIND holders AS labels
UNWIND labels AS label
WITH label, concept, everywhere, count(*) AS documents WHERE label <> ''
WITH label, concept, documents, everywhere, log(1 + documents) * (documents / (everywhere + 1.0)) ^ 2 AS score
ORDER BY score DESC, concept.id
WITH label, collect({concept: concept, documents: documents, everywhere: everywhere, score: score})[..toInteger($limit)] AS best
UNWIND best AS row
RETURN label, row.concept.id AS id, row.concept.name AS name, row.documents AS documents,
       row.everywhere - row.documents AS other_documents, round(row.score, 3) AS score
ORDER BY label, score DESC, id
