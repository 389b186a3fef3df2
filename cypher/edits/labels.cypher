// The documents whose labels a curator changed, with the labels that they have now.
MATCH (d:Document|Withdrawn)-[link:HAS_LABEL]->() WHERE link.source IS NULL OR link.retired
WITH d, link ORDER BY link.source IS NOT NULL
WITH d, head(collect(link)) AS link
RETURN link {kind: 'label', dataset: d.dataset, document: d.id, dormant: CASE WHEN d:Withdrawn THEN true END, .by, .at, .why,
             labels: COLLECT {
               MATCH (d)-[active:HAS_LABEL]->(label) WHERE NOT coalesce(active.retired, false)
               RETURN DISTINCT toString(label.name) AS name ORDER BY name
             }} AS edit
