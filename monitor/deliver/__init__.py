"""Sending: email, webhook, heartbeat and the Prometheus textfile."""
