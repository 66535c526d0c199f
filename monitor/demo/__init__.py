"""A synthetic clinic in a throwaway PostgreSQL."""
