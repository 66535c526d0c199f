"""Guard mutation."""
