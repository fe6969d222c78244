"""From the record to documents."""
