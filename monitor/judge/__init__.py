"""Weekly figures to a verdict. Pure functions only."""
