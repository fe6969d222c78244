"""Fitted models and the reference models."""
