"""What medgraph's methods are measured against."""
