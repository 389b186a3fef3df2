"""Every query, one to a file. The comment at its head gives its purpose and parameters.

Bulk queries name their index: while a database is new, the planner's statistics would choose a scan for each row.
"""
