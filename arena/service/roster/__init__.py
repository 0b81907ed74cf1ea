"""The list of students, and its import from a course system."""
