"""History rows to weekly figures."""
