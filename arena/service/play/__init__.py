"""Live play in one league: its players and their games."""
