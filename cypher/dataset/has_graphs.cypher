// Whether the graphs of most of a dataset's documents have been written.
// $dataset: the dataset's name
MATCH (:Dataset {name: $dataset})<-[:IN]-(d:Document)
RETURN count(d.graph) * 2 > count(d) AS written
