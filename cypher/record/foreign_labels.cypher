// Which of medgraph's labels are in use.
// $labels: those labels
CALL db.labels() YIELD label WHERE label IN $labels
RETURN collect(label) AS labels
