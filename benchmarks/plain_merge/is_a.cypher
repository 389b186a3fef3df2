// $rows: child and parent
UNWIND $rows AS row
MATCH (child:Concept {id: row[0]}), (parent:Concept {id: row[1]})
MERGE (child)-[link:IS_A]->(parent) SET link.source = 'MeSH 2024'
