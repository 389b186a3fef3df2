"""Weighing the evidence for each document and label, with one small model that all labels share."""
