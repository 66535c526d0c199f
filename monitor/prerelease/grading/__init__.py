"""`monitor grade`: conversations scored against a rubric, with every quote checked."""
