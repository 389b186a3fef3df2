"""Every query, one to a file. The comment at its head gives its purpose and parameters."""
