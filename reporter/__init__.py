"""Audit a classifier on imbalanced data."""
