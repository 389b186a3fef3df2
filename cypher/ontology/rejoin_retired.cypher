// Where a source has a link again that the curators retired, the two become one retired link.
MATCH (child)-[retired:IS_A {retired: true}]->(parent) WHERE retired.source IS NULL
MATCH (child)-[loaded:IS_A]->(parent) WHERE loaded.source IS NOT NULL
WITH retired, collect(loaded) AS links
FOREACH (link IN links | SET link += properties(retired))
DELETE retired
