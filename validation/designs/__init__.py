"""Each design audits one sample of a world, and returns the report's measures and their true values."""
