// Where each document has one label, a curator's label retires the file's, for as long as it is there.
// $dataset: the dataset's name
MATCH (dataset:Dataset {name: $dataset})<-[:IN]-(d:Document)-[link:HAS_LABEL]->() WHERE link.source IS NOT NULL
WITH link, NOT dataset.multilabel AND EXISTS {
  (d)-[own:HAS_LABEL]->() WHERE own.source IS NULL AND NOT coalesce(own.retired, false)
} AS overruled
WHERE (overruled AND NOT coalesce(link.retired, false)) OR (link.overruled AND NOT overruled)
SET link.retired = CASE WHEN overruled THEN true END, link.overruled = CASE WHEN overruled THEN true END
