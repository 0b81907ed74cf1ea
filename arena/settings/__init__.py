"""Reading and describing typed settings."""
