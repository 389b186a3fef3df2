"""Results for people and for other tools: tables, files, drawings and the HTML report."""
