"""From a database URL to a proposed config: the work of `monitor init`."""
