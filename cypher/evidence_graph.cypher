// Why a document got its label: its findings, their is-a paths, and their shares for the label and the runner-up.
// If empty: This note has no evidence graph yet. In a terminal, run `medgraph db open ID` for it, or `medgraph db open --all`. If no model was trained on its dataset, run `medgraph train` first.
// $document: the document's id
// $dataset = "": its dataset, where several have that id
// $labels = 4: how many labels, where it got several
MATCH (d:Document {id: $document}) USING INDEX SEEK d:Document(id) WHERE $dataset IN ['', d.dataset]
WITH collect(d) AS found WHERE size(found) = 1 UNWIND found AS d
MATCH (d)-[:EXPLAINED_BY]->(why)
WITH [(why)-[:SHOWS]->(n) WHERE n.rank < $labels | n] AS shown UNWIND shown AS node
OPTIONAL MATCH (node)-[link]->(target) WHERE target IN shown
RETURN node, link, target
