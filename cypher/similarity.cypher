// A dataset's similarity matrix S, as its parent and child pairs. S is symmetric, with 1 on its diagonal.
// If empty: No concept of this dataset is the parent of another.
// $dataset: the dataset's name
// $similarity = 0.5: the value for a parent and its child
// $concepts = "affirmed": or "mentioned", to include those that no document affirms
MATCH (:Dataset {name: $dataset})<-[:IN]-(:Document)-[mention:MENTIONS]->(concept:Concept)
WHERE mention.count > 0 OR $concepts = 'mentioned'
WITH collect(DISTINCT concept) AS concepts
UNWIND concepts AS child
MATCH (child)-[link:IS_A]->(parent)
WHERE parent IN concepts AND parent <> child AND NOT coalesce(link.retired, false)
RETURN DISTINCT child.id AS child, parent.id AS parent, $similarity AS similarity
ORDER BY child, parent
