// $rows: id, text and label
UNWIND $rows AS row
MERGE (dataset:Dataset {name: 'plain'})
MERGE (label:Label {dataset: 'plain', name: row[2]})
MERGE (d:Document {dataset: 'plain', id: row[0]}) SET d.text = row[1]
MERGE (d)-[:IN]->(dataset)
MERGE (d)-[:HAS_LABEL {source: 'file'}]->(label)
