"""The report's templates, styles and font."""
