"""`monitor mutate`: break each guard in a copy of a project, and see that a test notices."""
