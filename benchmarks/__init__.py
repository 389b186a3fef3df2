"""Regenerates the figures in docs/benchmarks.md: `python -m benchmarks DATA [NAME...]`."""
