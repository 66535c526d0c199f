"""The next-appointment date."""
