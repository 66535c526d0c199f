"""Notes as sections."""
