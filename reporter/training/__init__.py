"""Folds, imbalance strategies and the fits."""
