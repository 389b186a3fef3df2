// $rows: document, concept, count and negated
UNWIND $rows AS row
MATCH (d:Document {dataset: 'plain', id: row[0]}), (c:Concept {id: row[1]})
MERGE (d)-[mention:MENTIONS]->(c) SET mention.count = row[2], mention.negated = row[3]
