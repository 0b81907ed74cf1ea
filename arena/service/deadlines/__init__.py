"""The standings as of a deadline."""
