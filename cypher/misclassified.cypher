// The documents whose stored prediction differs from their label, the surest first.
// $dataset: the dataset's name
// $limit = 100: how many documents
MATCH (:Dataset {name: $dataset})<-[:IN]-(d:Document)-[prediction:PREDICTED]->(guess:Label)
WITH d, prediction.model AS model, collect(guess.name) AS predicted, max(prediction.probability) AS probability
WITH *, COLLECT { MATCH (d)-[link:HAS_LABEL]->(label) WHERE NOT coalesce(link.retired, false) RETURN DISTINCT label.name } AS labels
WHERE labels <> [] AND (size(labels) <> size(predicted) OR any(name IN labels WHERE NOT name IN predicted))
RETURN d.id AS document, labels, predicted, probability, model
ORDER BY probability DESC, document LIMIT $limit
