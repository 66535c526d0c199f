"""The SQLite state file: measurements and the outbox."""
