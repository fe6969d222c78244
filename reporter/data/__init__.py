"""From a file to typed columns, a target and its events."""
