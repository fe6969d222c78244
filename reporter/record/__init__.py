"""The schema of an audit's result."""
