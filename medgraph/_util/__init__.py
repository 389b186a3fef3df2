"""Plumbing that knows nothing of medicine: arrays, files, threads and progress."""
