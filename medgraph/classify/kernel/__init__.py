"""Enriched concept graphs and their kernel, after Shanavas and others."""
