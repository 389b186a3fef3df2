"""Concepts, their is-a hierarchy and their semantic types, apart from any file format or database."""
