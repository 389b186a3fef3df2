// Format 2 has more flags on MENTIONS, so every dataset is extracted again. All else that it adds is optional.
CALL () { MATCH (dataset:Dataset) REMOVE dataset.extracted }
MATCH (record:Medgraph) SET record.stale_mentions = true
