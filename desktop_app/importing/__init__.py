"""Files to a clean table."""
