"""Results from files."""
