"""Rubric grading."""
