// A note's text, labels and concepts.
// $document: the document's id
// $dataset: its dataset
MATCH (d:Document {dataset: $dataset, id: $document})
RETURN d.text AS text,
       [(d)-[link:HAS_LABEL]->(label) WHERE NOT coalesce(link.retired, false) | label.name] AS labels,
       [(d)-[mention:MENTIONS]->(concept) WHERE mention.count > 0 | concept.name] AS affirmed,
       [(d)-[mention:MENTIONS]->(concept) WHERE mention.count = 0 | concept.name] AS not_affirmed
