"""From scores to the figures of the record."""
