"""Fills the grades into the gradebook that a course system exported."""
