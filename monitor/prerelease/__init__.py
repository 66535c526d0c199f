"""The checks before a release. Nothing in the weekly job imports these."""
