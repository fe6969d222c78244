"""A seeded study of the auditor itself, on synthetic data whose truth is known."""
