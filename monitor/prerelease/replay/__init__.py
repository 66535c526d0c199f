"""`monitor replay`: real cases run through a pipeline, and their export from the history."""
