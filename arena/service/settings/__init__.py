"""The leagues that a node serves, and changes to their settings."""
