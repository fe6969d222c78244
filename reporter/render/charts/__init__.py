"""Charts of the record's points, as SVG."""
