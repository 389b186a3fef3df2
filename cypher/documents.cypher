// The first stored documents, with their labels.
MATCH (d:Document)
WITH d LIMIT 25
RETURN d.id AS document, [(d)-[link:HAS_LABEL]->(label) WHERE NOT coalesce(link.retired, false) | label.name] AS labels,
       d.dataset AS dataset
