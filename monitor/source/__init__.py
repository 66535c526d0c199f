"""The only code that touches the clinic's database."""
